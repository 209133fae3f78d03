// A hundred rules such as a team would write for a coding agent.
const each = (kind, list) => list.split(", ").map((pattern) => `${kind}(${pattern})`);

export const CODING_POLICY = {
  mode: "standard",
  allow: [
    ...each("Shell", "npm test *, npm run lint *, npm run build *, npm run typecheck, npm ci, npm ls *, npx tsc *"),
    ...each("Shell", "npx vitest *, npx eslint *, npx prettier *, pnpm test *, pnpm build, yarn test *, node -v"),
    ...each("Shell", "git add *, git commit *, git checkout *, git switch *, git stash *, git fetch *, git branch *"),
    ...each("Shell", "gh pr view *, gh pr list *, gh issue view *, gh run list *, pytest *, python -m pytest *"),
    ...each("Shell", "python3 -m pytest *, python -m unittest *, ruff *, mypy *, black *, pip list *, pip show *"),
    ...each("Shell", "cargo test *, cargo build *, cargo check *, cargo clippy *, go test *, go vet *, go build *"),
    ...each("Shell", "make check, make test, docker ps *, docker compose ps *, docker compose logs *, mkdir *"),
    ...each("Write", "src/**, test/**, tests/**, app/**, docs/**, scripts/*.py, *.md, /tmp/**"),
    ...each("Fetch", "localhost, *.example.com, docs.python.org, developer.mozilla.org, nodejs.org"),
  ],
  ask: [
    ...each("Shell", "git push *, git rebase *, git reset --hard *, npm install *, pip install *, docker run *"),
    ...each("Write", "package.json, .github/**, migrations/**, *.lock"),
  ],
  require: each("Shell", "npm publish *, terraform apply *, kubectl delete *, kubectl apply *, gh release create *"),
  deny: [
    ...each("Shell", "sudo *, su *, git push --force *, git clean -f *, git config --global *, rm -rf /, rm -rf ~"),
    ...each("Shell", "chmod 777 *, ssh *, scp *, nc *, crontab *, terraform destroy *, docker system prune *"),
    ...each("Read", ".env, .env.*, secrets/**, *.pem, *.key, ~/.ssh/**, ~/.aws/**"),
    ...each("Write", "/etc/**, vendor/**"),
    ...each("Fetch", "pastebin.com, *.ngrok.io"),
  ],
};
