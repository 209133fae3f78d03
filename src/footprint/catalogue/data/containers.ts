import {
  anyMatches,
  type Call,
  destroy,
  destroyRemote,
  type Form,
  type Forms,
  group,
  inspect,
  install,
  publish,
  query,
  reveal,
  unclassified,
  valueMatches,
} from "../form.js";

const LISTING = "-a|--all -q|--quiet -f|--filter=text --format=text --no-trunc";
const LOGS = "-f|--follow -n|--tail= -t|--timestamps --since= --until=";
const EXEC = "-i|--interactive -t|--tty -T|--no-TTY|--no-tty -d|--detach -u|--user= -w|--workdir=text -e|--env=text";
const DELETING = "-a|--all -f|--force -v|--volumes --filter=text";

const listing = (what: string, flags = ""): Form =>
  inspect(`lists ${what}`, { flags: `${LISTING} ${flags}`, operands: "text" });
const details = (what: string): Form => inspect(`shows ${what}`, { flags: "-f|--format=text", operands: "text" });
const deleting = (what: string): Form => destroy(`deletes ${what}`, { flags: DELETING, operands: "text" });

const COMPOSE = group(
  () => ({
    "ps, ls, images, top, port, version": listing("services", "--services --status= --short"),
    logs: inspect("shows services' logs", { flags: `${LOGS} --no-color --no-log-prefix`, operands: "text" }),
    "config|convert": reveal("prints the configuration, with the values from .env", {
      flags: "-q|--quiet --services --volumes --profiles --images --format=",
      cases: [["-q --services --volumes --profiles --images", inspect("checks the configuration")]],
    }),
    down: {
      says: "stops and removes containers",
      flags: "-v|--volumes --remove-orphans --rmi= -t|--timeout=",
      cases: [["-v", destroy("deletes containers and their volumes")]],
    },
    up: { flags: "-d|--detach -V|--renew-anon-volumes", cases: [["-V", destroy("replaces anonymous volumes")]] },
    rm: deleting("containers"),
    "exec, run": { flags: `${EXEC} --rm --no-deps`, runs: { where: "elsewhere", leading: 1 } },
    pull: install("downloads images"),
    "push, publish": publish("uploads images"),
  }),
  { before: "-f|--file=read -p|--project-name=text --profile=text --env-file=read" },
);

const DOCKER = group(
  () => ({
    "ps|container ls|container list|container ps": listing("containers", "-l|--latest -n|--last= -s|--size"),
    "images|image ls|image list, history|image history": listing("images", "--digests"),
    "volume ls|volume list, network ls|network list, context ls|context list, system df": listing("resources"),
    "logs|container logs": inspect("shows a container's logs", { flags: `${LOGS} --details`, operands: "text" }),
    "stats|container stats, port|container port, diff|container diff": listing("a container's state", "--no-stream"),
    "version, info|system info, context show, volume inspect, network inspect, image inspect": details("details"),
    "inspect|container inspect": {
      flags: "-f|--format=text --type=",
      operands: "text",
      cases: [
        [
          ({ values }) =>
            values("-f").length === 1 &&
            anyMatches(values("-f"), /^\{\{ ?(json )?\.(State|NetworkSettings|Mounts|Name|Id|Image)[\w.]* ?\}\}$/),
          inspect("shows a container's state"),
        ],
        [
          ({ has, values }) => !has("-f") || anyMatches(values("-f"), /Env|^json$|[ {]\.(Config)? ?\}\}/),
          reveal("prints a container's environment, with any tokens in it"),
        ],
      ],
    },
    search: query("searches a registry", { flags: `${LISTING} --limit=`, operands: /^[\w-]+$/ }),
    "pull|image pull": install("downloads an image", { flags: "-q|--quiet --platform=" }),
    "push|image push, manifest push": publish("uploads an image", { flags: "-a|--all-tags -q|--quiet" }),
    "build|image build|buildx build|builder build": {
      flags: "-t|--tag=text -f|--file=read --push",
      cases: [["--push", publish("builds an image, and uploads it")]],
    },
    "exec|container exec": { flags: EXEC, runs: { where: "elsewhere", leading: 1 } },
    "run|container run": {
      flags: `${EXEC} --rm -v|--volume= -p|--publish= --privileged`,
      runs: { where: "unseen", leading: 1 },
    },
    "stop|container stop, kill|container kill, start|container start, restart|container restart": unclassified,
    "rm|container rm|container remove, container prune": deleting("containers"),
    "rmi|image rm|image remove, image prune, builder prune|buildx prune": deleting("images"),
    "volume rm|volume remove, volume prune": deleting("volumes and their data"),
    "system prune, system reset": deleting("unused containers and images"),
    "network rm|network remove, network prune": { flags: DELETING },
    "stack rm|stack remove|stack down, service rm|service remove, secret rm|secret remove":
      destroyRemote("removes part of a swarm"),
    compose: COMPOSE,
  }),
  { risky: "--context= --host= --config=" },
);

const SECRETS = /(^|,)secrets?($|[,./])/i;
const KUBE_READING = `-A|--all-namespaces -l|--selector=text --field-selector=text -o|--output=text --template=text --no-headers
  --show-labels --show-kind --sort-by=text -L|--label-columns=text -w|--watch --ignore-not-found`;

function printsSecrets({ operands, has, values }: Call): boolean | undefined {
  const inFull = has("--template") || anyMatches(values("-o"), /^(?!(name|wide)$)/) !== false;
  return inFull && anyMatches(operands, SECRETS);
}

const RESOURCE_NAMES: Form["shorthands"] = Object.entries({
  namespace: "ns|namespaces",
  pod: "po|pods",
  deployment: "deploy|deployments",
  service: "svc|services",
  secret: "secrets",
  configmap: "cm|configmaps",
  node: "no|nodes",
  statefulset: "sts|statefulsets",
  daemonset: "ds|daemonsets",
  ingress: "ing|ingresses",
  job: "jobs",
  cronjob: "cj|cronjobs",
  persistentvolume: "pv|persistentvolumes",
  persistentvolumeclaim: "pvc|persistentvolumeclaims",
  customresourcedefinition: "crds?|customresourcedefinitions",
}).map(([name, others]) => [new RegExp(`^(?:${name}|${others})(?:\\.[\\w.]+)?(?:[/,](.*))?$`, "i"), `${name} $1`]);

const cluster = (flags = ""): Form =>
  query("reads from the cluster", { flags: `${KUBE_READING} ${flags}`, operands: "text" });

const KUBECTL = group(
  () => ({
    get: {
      ...cluster("--raw=text"),
      cases: [
        [printsSecrets, reveal("prints the cluster's secrets")],
        [valueMatches("--raw", /secret/i), reveal("prints the cluster's secrets")],
        [({ has, values }) => has("--raw") || anyMatches(values("-o"), /file/), unclassified],
      ],
    },
    // It prints the token of a service account's secret.
    describe: {
      ...cluster(),
      cases: [[({ operands }) => anyMatches(operands, SECRETS), reveal("can print the cluster's tokens")]],
    },
    logs: cluster(
      "-f|--follow -c|--container= -p|--previous --tail= --since= --since-time= --timestamps --all-containers --prefix",
    ),
    "top, events, explain, version, api-resources, api-versions, wait, auth can-i, auth whoami, rollout status, rollout history":
      cluster("--client --containers --recursive --for=text --timeout= --list --revision= --namespaced?"),
    "cluster-info": { ...cluster(), operands: "none" },
    config: group(() => ({
      "current-context, get-contexts, get-clusters, get-users": inspect("lists contexts", {
        flags: "-o|--output=text",
      }),
      // Without `--raw` it hides keys and tokens, but not a login plugin's arguments and variables.
      view: { flags: "--minify --raw --flatten", cases: [["--raw --flatten", reveal("prints the cluster's keys")]] },
    })),
    "apply, replace": publish("changes the cluster", {
      flags: "-f|--filename=read -k|--kustomize=read -R|--recursive --server-side --prune --force",
      cases: [["--prune --force", destroyRemote("changes the cluster, and deletes resources")]],
    }),
    "create, patch, edit, scale, autoscale, set, label, annotate, expose, taint, cordon, uncordon, rollout, cp, certificate":
      publish("changes the cluster", {
        flags: "-f|--filename=read --replicas= -p|--patch=text --type= --image=text --overwrite",
      }),
    "create token": reveal("prints a service account's token"),
    "delete, drain": destroyRemote("deletes resources in the cluster", {
      flags: `${KUBE_READING} -f|--filename=read --all --force`,
    }),
    "exec, debug, run": publish("runs a command in the cluster", {
      flags: "-i|--stdin -t|--tty -c|--container= --image=text --rm",
      runs: { where: "unseen", leading: 1 },
    }),
  }),
  {
    flags: "-n|--namespace=text --context=text --request-timeout=",
    risky: "--kubeconfig= -s|--server= --token= --as= --user= --cluster=",
    shorthands: RESOURCE_NAMES,
  },
);

const HELM = group(
  () => ({
    "list|ls, history|hist": query("lists releases", {
      flags:
        "-A|--all-namespaces -a|--all -q|--short -o|--output= -f|--filter=text -m|--max= --deployed --failed --pending",
      operands: "text",
    }),
    status: query("reads a release's state", {
      flags: "--revision= -o|--output=text",
      operands: "text",
      cases: [[valueMatches("-o", /^(json|yaml)$/), reveal("prints a release's values, which hold its secrets")]],
    }),
    "search repo, search hub, show|inspect": query("reads about charts", {
      flags: "--version= -l|--versions --devel -o|--output=",
    }),
    "repo list|repo ls, plugin list|plugin ls, dependency list|dep list": inspect("lists what is set up", {
      flags: "-o|--output=",
    }),
    "lint, template": {
      does: ["build"],
      says: "renders a chart",
      flags:
        "-f|--values=read --set=text --set-string=text --version= -s|--show-only=text --strict --debug --include-crds",
      launches: "--post-renderer=",
    },
    get: reveal("prints a release's values, which hold its secrets", { flags: "-a|--all -o|--output= --revision=" }),
    "install, upgrade, rollback, test, push": publish("changes a release", {
      flags: "-f|--values=read --set=text --version= -i|--install --wait --atomic --timeout= --create-namespace",
      launches: "--post-renderer=",
    }),
    "uninstall|delete|del|un": destroyRemote("deletes a release", { flags: "--wait --keep-history" }),
    "plugin install|plugin add, dependency update|dep update|dep up, dependency build|dep build":
      install("downloads plugins or charts"),
  }),
  { flags: "-n|--namespace=text --kube-context=text", risky: "--kubeconfig= --kube-apiserver= --kube-token=" },
);

export const CONTAINERS: Forms = {
  "docker, podman": DOCKER,
  "docker-compose": { ...COMPOSE, means: "docker compose" },
  "podman-compose": { ...COMPOSE, means: "podman compose" },
  kubectl: KUBECTL,
  helm: HELM,
};

export const EXAMPLES = {
  inspect: [
    "docker ps -a",
    "docker container ls",
    "docker compose -f compose.yaml logs -f web",
    "docker inspect -f '{{.State.Status}}' db",
  ],
  query: ["kubectl -n shop get pods -o wide", "kubectl get secrets", "helm list -A"],
  publish: ["kubectl apply -f app.yaml", "helm upgrade -i shop ./chart", "docker push shop:1"],
  destroy: ["docker compose down -v", "docker-compose -p shop down --volumes", "docker volume prune -f"],
  "publish destroy": ["kubectl delete ns shop", "helm del shop"],
  reveal: [
    "kubectl get secret db -o=yaml",
    "kubectl get pods,secrets -ojson",
    "docker compose config",
    "docker inspect db",
    "helm status shop -o json",
  ],
  "incomplete reveal, perhaps query": ["kubectl -v 6 get secret db -o yaml"],
  "incomplete publish, perhaps destroy": ["kubectl apply --server https://example.com -f app.yaml $more"],
  "incomplete inspect": ["docker compose -f oci://example.com/shop ps"],
  "incomplete query": ["kubectl get pods --server https://example.com"],
  incomplete: ["docker run alpine", "docker run alpine --help", "docker compose down"],
};
