# From the repository's root:
#   docker build -f deploy/Dockerfile -t holdpoint .
#   docker run -d --name holdpoint -p 127.0.0.1:4653:4653 -v holdpoint:/var/lib/holdpoint holdpoint
#   docker exec holdpoint holdpoint users link admin
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm run build && npm ci --ignore-scripts --omit=dev

FROM node:24-slim
COPY --from=build /source/package.json /source/policy.schema.json /opt/holdpoint/
COPY --from=build /source/node_modules /opt/holdpoint/node_modules
COPY --from=build /source/dist /opt/holdpoint/dist
RUN chmod +x /opt/holdpoint/dist/cli/main.cjs \
  && ln -s /opt/holdpoint/dist/cli/main.cjs /usr/local/bin/holdpoint \
  && install -d /etc/holdpoint \
  && install -d -o node -g node -m 700 /var/lib/holdpoint

ENV HOLDPOINT_HOME=/var/lib/holdpoint \
  HOLDPOINT_SERVE_HOST=0.0.0.0 \
  HOLDPOINT_SERVE_PORT=4653 \
  HOLDPOINT_SERVE_ADMIN=admin \
  HOLDPOINT_SERVE_FIRST_LINK=hide
USER node
# A policy that is mounted at /etc/holdpoint/holdpoint.yaml is found from here.
WORKDIR /etc/holdpoint
VOLUME /var/lib/holdpoint
EXPOSE 4653
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.HOLDPOINT_SERVE_PORT}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
CMD ["holdpoint", "serve"]
