// The clouds' programs have thousands of commands, so they are sorted by the conventions for their verbs.
import { destroyRemote, type Forms, group, inspect, other, publish, query, reveal } from "../form.js";

const READS = query("reads from the cloud account");
const CHANGES = publish("changes something in the cloud account", { operands: "mention" });
const DELETES = destroyRemote("deletes something in the cloud account");
const PRINTS_SECRET = reveal("prints a credential, or settings that hold them");

const pattern = (source: string): RegExp => new RegExp(source.replace(/\n\s*/g, ""));

const AWS_SECRET =
  pattern(String.raw`^\S+ ((batch-)?get-\S*(secret|password|token|credential|login|auth|api-key|key-pair|access-details
  |instance-access|compute-access|job-details|private|connection|stream-key|signin|url|user-data|launch-template-data)
  |(get|list)-(function|functions|function-configuration|versions-by-function|api-keys|apps?|branch|branches|stages?)( |$)
  |describe-(user-pool-client|identity-provider|chap-credentials|vpn-connections|instance-attribute|task-definition
  |launch-configurations|launch-template-versions|configuration-settings|trusts)
  |assume-role|create-(access-key|key-pair|token)|decrypt|generate-(data-key|db-auth-token)|presign|export-credentials)
  |^configure get| --(with-d|include-v)`);

const GCLOUD_CHANGING = `create|update|deploy|patch|set|unset|add|remove|enable|disable|start|stop|restart|reset|resize|submit|run|call
  |execute|publish|import|export|cp|mv|rsync|ssh|scp|connect|login|revoke|activate|attach|detach|cancel|apply|write|move|rollback
  |restore|promote|failover|clone|copy|invoke|install|upgrade|suspend|resume|undelete|ack|pull|sign|encrypt|decrypt`;
/** Groups are plural nouns, and these. Any other word before the verb may be a verb itself, with a resource named `list`. */
const GCLOUD_GROUP = "((?!get-)[a-z][a-z-]*s|docker|policy|schedule|cluster|config)";
const GCLOUD_READING = "(list|describe|read|ls|get-iam-policy|get-value|get-health|list-[a-z-]+)";

const AZ_SECRET =
  pattern(String.raw`^([a-z][\w-]* )*(\S*(keys?|secrets?|credentials?|password|token|connection-strings?|sas|appsettings
  |publishing-profiles|kv|variable|env|admin-key|query-key|shared-key)) (show|list|download)( |$)
  |^([a-z][\w-]* )+(get|list|show|generate)-\S*(keys?|secrets?|credentials?|password|token|connection-strings?|sas|profiles)( |$)
  | --(show-(secret|value|sensitive)|include-(secret|key|user-data))`);

export const CLOUDS: Forms = {
  aws: {
    commands: {},
    flags:
      "* --region=text --profile=text --output=text --query=text --color= --no-cli-pager --no-paginate --no-sign-request --no-cli-auto-prompt",
    risky: "--endpoint-url= --debug --ca-bundle= --no-verify-ssl --cli-input-json= --cli-input-yaml=",
    variables: /^AWS_((PROFILE|REGION|DEFAULT_REGION)=[\w.-]+|PAGER=(cat)?)$/,
    operands: "text",
    cases: [
      [
        /^([\w-]+ ((describe|list|lookup|search|filter|head|validate|batch-get)-\S+|wait)|s3 ls|logs tail|dynamodb (scan|query))( |$)/,
        READS,
      ],
      // A word that is no flag's value is a file to write the answer to.
      [/^[\w-]+ get-(?!object( |$))\S+( --[\w-]+(=\S*| [^-]\S*)?)*$/, READS],
      [
        /^[\w-]+ (?!(describe|list|lookup|search|filter|head|validate|batch-get|get)-|(wait|ls|tail|scan|query|help|list|get)( |$))[a-z]/,
        CHANGES,
      ],
      [
        /^([\w-]+ ((batch-|admin-)?delete|terminate|purge|deregister|schedule-key-deletion)|s3 (rm|rb)( |$)|s3 sync .*--delete)/,
        DELETES,
      ],
      [AWS_SECRET, PRINTS_SECRET],
      [/fileb?:\/\//, other],
    ],
  },
  gcloud: {
    commands: {},
    flags: "* --project=text --format=text --filter=text --region=text --zone=text --location=text --limit= -q|--quiet",
    risky: "--flags-file= --log-http --impersonate-service-account= --access-token-file= --configuration= --account=",
    operands: "text",
    cases: [
      [pattern(`^((alpha|beta) )?[a-z][a-z-]* (${GCLOUD_GROUP} ){0,4}${GCLOUD_READING}( |$)`), READS],
      [pattern(`^((alpha|beta) )?(?!(alpha|beta) )\\S+ (\\S+ )*?(${GCLOUD_CHANGING})(-\\S+)?( |$)`), CHANGES],
      [/ (delete|destroy|rm|purge)(-\S+)?( |$)|--delete-unmatched/, DELETES],
      [
        / (print-\S*token|versions access|get-key-string|config-helper|reset-windows-password|sign-(jwt|url))( |$)|^auth describe/,
        PRINTS_SECRET,
      ],
    ],
  },
  az: {
    commands: {},
    flags: "* -o|--output=text --query=text --subscription=text -g|--resource-group=text -n|--name=text",
    risky: "--debug -f|--file= --destination=",
    operands: "text",
    cases: [
      [/^([a-z][\w-]* ){1,5}(list|show|exists|(list|show)-[a-z-]+)( -.*)?$/, READS],
      [
        /^(\S+ )+(create|update|set|add|remove|start|stop|restart|deallocate|deploy|up|upload|import|invoke|run|build|scale|swap|restore)(-\S+)?( |$)/,
        CHANGES,
      ],
      [/^(\S+ )+(delete|purge)(-\S+)?( |$)/, DELETES],
      [AZ_SECRET, PRINTS_SECRET],
      [/[ =]@|^(rest|find|config|interactive|ssh) /, other],
    ],
  },
  gsutil: group(
    {
      "ls, du, stat": { ...READS, flags: "-lLrhs", operands: "text" },
      "cp, mv, rsync, mb": CHANGES,
      "rm, rb": DELETES,
    },
    { before: "-mq" },
  ),
  "vercel, netlify, wrangler, fly|flyctl, firebase, serverless|sls, sst, cdk, sam, pulumi, heroku, eas": group({
    "deploy, publish, up, promote, rollback, submit, pages deploy": publish("deploys"),
    "destroy, remove|rm, delete, apps destroy|apps:destroy, pg:reset": destroyRemote("deletes what is deployed"),
    "auth token|auth:token": reveal("prints a token"),
  }),
  vault: group({
    "read, kv get, print token": reveal("prints a secret"),
    "delete, kv delete, kv destroy": destroyRemote("deletes a secret"),
  }),
  brew: group({
    "list|ls, leaves, config": inspect("lists what is installed", {
      flags: "-1 --versions --formula --cask --pinned",
      operands: /^[\w@+-][\w@.+-]*(?<!\.rb)$/,
    }),
    "info|abv, search, outdated, deps, uses, desc": query("reads about packages", {
      flags: "--formula --cask --json? --tree --installed -v|--verbose",
      operands: /^[\w@+-][\w@.+-]*(?<!\.rb)$/,
    }),
    "services list": inspect("lists services"),
    "install, reinstall, upgrade, tap, bundle": {
      does: ["install"],
      says: "installs packages",
      flags: "--formula --cask",
    },
    "uninstall|remove|rm": other,
  }),
};

export const EXAMPLES = {
  query: [
    "aws s3 ls s3://bucket/a/",
    "aws --region eu-west-1 ec2 describe-instances --instance-ids i-1 i-2",
    "aws logs tail /aws/lambda/shop --since 1h",
    "aws sts get-caller-identity",
    "gcloud compute instances list --project shop",
    "gcloud run services describe shop",
    "az vm list -g shop -o table",
    "brew info jq",
  ],
  publish: ["aws s3 cp a s3://bucket/a", "gcloud run deploy shop", "az vm create -n list", "wrangler deploy"],
  "publish destroy": [
    "aws s3 rm s3://bucket/a",
    "aws ec2 terminate-instances",
    "gcloud compute instances delete list",
    "az group delete -n shop",
  ],
  "query reveal": [
    "aws ecr get-login-password",
    "aws ssm get-parameter --name a --with-decryption",
    "az storage account keys list -n shop",
  ],
  reveal: ["gcloud auth print-access-token", "gcloud secrets versions access latest", "az account get-access-token"],
  "incomplete query": ["aws s3 ls --endpoint-url https://example.com"],
  incomplete: [
    "aws s3api get-object --bucket b --key k out",
    "gcloud compute instances frobnicate list",
    "gcloud container clusters get-credentials list",
  ],
};
