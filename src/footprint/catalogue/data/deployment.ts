// Infrastructure as code, and hosting platforms.
import { destroy, destroyRemote, type Form, type Forms, group, install, publish, query, reveal } from "../form.js";

const PLANNING = "-var=text -var-file=read -target=text -input? -lock? -refresh? -parallelism= -compact-warnings";
const TEARS_DOWN = destroyRemote("destroys infrastructure", { means: "terraform destroy" });

const TERRAFORM = group(
  () => ({
    fmt: {
      does: ["build"],
      says: "formats the configuration",
      flags: "-check -diff -recursive -write? -list?",
      operands: "write",
    },
    "validate, graph": { does: ["build"], says: "checks the configuration", flags: "-json" },
    // Providers and data sources are programs that the configuration chooses.
    plan: {
      does: ["query", "build"],
      says: "compares the configuration with what is deployed",
      flags: `${PLANNING} -out=write -destroy -refresh-only -detailed-exitcode`,
    },
    "state list, state show, workspace list, workspace show": query("reads the state", { operands: "text" }),
    show: query("reads the state", {
      flags: "-json",
      cases: [["-json", reveal("prints the state, with its secrets")]],
    }),
    output: query("reads the outputs", {
      flags: "-json -raw",
      cases: [
        [({ has, operands }) => has("-json -raw") || operands.length > 0, reveal("prints outputs, sensitive ones too")],
      ],
    }),
    "state pull": reveal("prints the state, with its secrets"),
    "init, get": install("downloads providers and modules", { flags: "-upgrade -backend? -input?" }),
    apply: publish("changes infrastructure", {
      flags: `${PLANNING} -auto-approve -destroy? -replace=text`,
      cases: [
        ["-destroy", TEARS_DOWN],
        ["-replace", destroyRemote("replaces infrastructure")],
      ],
    }),
    destroy: destroyRemote("destroys infrastructure", { flags: `${PLANNING} -auto-approve` }),
    "import, refresh, taint, untaint, test, force-unlock, state mv, workspace new": publish("changes the state"),
    "state rm, state push, workspace delete": destroyRemote("deletes or overwrites state"),
  }),
  { oneDash: true, before: "-chdir=enter", flags: "-no-color" },
);

/** These have too many commands to list, and none is allowed by its kind. Their verbs are enough for a stricter rule. */
const PLATFORM: Form = {
  commands: () => ({}),
  operands: "text",
  cases: [
    [/^(pages )?(deploy|publish|up|promote|rollback|submit)( |$)/, publish("deploys")],
    [
      /^([\w-]+[ :]){0,3}(destroy|remove|rm|delete)( |$)|^(down|pg:reset)( |$)| -destroy/,
      destroyRemote("deletes what is deployed"),
    ],
    [/^auth[ :]token|--show-secrets/, reveal("prints a token or a secret")],
  ],
};

export const DEPLOYMENT: Forms = {
  "terraform|tofu": TERRAFORM,
  "vercel, netlify, wrangler, fly|flyctl, firebase, serverless|sls, sst, cdk, sam, pulumi, terragrunt, eas": PLATFORM,
  heroku: { ...PLATFORM, commands: () => ({ "config, config:get": reveal("prints the app's variables") }) },
  "kind, k3d, minikube, vagrant": {
    commands: () => ({}),
    operands: "text",
    cases: [[/^(cluster )?(delete|destroy)( |$)/, destroy("deletes a local cluster or machine, with its data")]],
  },
};

export const EXAMPLES = {
  query: ["terraform -chdir=pkg state list"],
  "query build": ["terraform plan -no-color -out=plan.bin"],
  publish: ["wrangler deploy"],
  destroy: ["kind delete cluster"],
  "publish destroy": [
    "terraform apply -destroy",
    "tofu destroy -auto-approve",
    "terragrunt run-all destroy",
    "wrangler r2 bucket delete shop",
    "firebase firestore:delete carts",
  ],
  reveal: ["terraform output -raw key", "heroku config"],
  incomplete: ["wrangler dev"],
};
