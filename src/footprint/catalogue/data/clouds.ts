// The clouds' programs have thousands of commands, so they are sorted by the conventions for their verbs.
import { destroyRemote, type Forms, group, publish, query, reveal, unclassified } from "../form.js";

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
  |virtual-interfaces|spot-instance-requests|spot-fleet-requests|launch-configurations|launch-template-versions|configuration-settings|trusts)
  |assume-role|create-(access-key|key-pair|token)|decrypt|generate-(data-key|db-auth-token)|presign|export-credentials)
  |^codebuild batch-get-(projects|builds)|^apprunner describe-service|^configure get| --(with-d|include-v)`);

/**
 * Reads whose names do not tell, but whose answers in AWS's API models hold a credential, a signed URL or environment
 * variables. Those that only name a secret, or mask it as `rds describe-db-instances` does, are left out.
 */
const AWS_HOLDS_SECRET =
  pattern(String.raw`^\S+ get-\S*(session-endpoint|environment-variables|access-keys|document-content|dashboard-for-job-run)
  |^(artifact|bedrock-agentcore-control|chime|chime-sdk-meetings|connecthealth|dataexchange|datasync|devicefarm|gameliftstreams
  |ivs|ivs-realtime|kinesis-video-signaling|lambda-microvms|lambda-web|mediapackage|securityagent|taxsettings|wickr
  |workspaces-thin-client) (batch-get|get|describe|list)-
  |^(s3control get-data-access|ds describe-directories|dms describe-endpoints|cloudhsmv2 describe-clusters
  |codebuild batch-get-(build-batches|sandboxes)|codepipeline (get-pipeline|list-webhooks)|glue (batch-)?get-jobs?
  |bedrock-agent get-knowledge-base|cognito-sync list-records|connect get-prompt-file|datazone list-connections
  |emr describe-notebook-execution|gamelift describe-fleet-events|greengrassv2 get-component-version-artifact
  |invoicing get-procurement-portal-preference|iotsitewise describe-(pipeline|pipeline-execution|task)
  |lexv2-models describe-bot-recommendation|mailmanager \S+-address-list-import-jobs?|marketplace-agreement get-agreement-entitlements
  |marketplace-reporting get-buyer-dashboard|pinpoint get-(baidu|gcm)-channel|quicksight describe-asset-bundle-import-job
  |batch describe-(jobs|job-definitions)|ecs describe-(tasks|daemon-task-definition|express-gateway-service)
  |amplifyuibuilder get-codegen-job|cleanroomsml get-trained-model(-inference-job)?|discovery describe-export-\S+
  |endusermessaging get-brand-profile-attribute|iotdeviceadvisor get-suite-run-report|lexv2-models describe-export
  |lightsail get-container-service(s|-deployments)|notifications get-managed-notification-event|pipes describe-pipe
  |quicksight describe-asset-bundle-export-job|socialmessaging list-whats-app-flow-assets
  |ssm get-deployable-patch-snapshot-for-instance|transcribe get-(medical-)?vocabulary(-filter)?
  |lambda get-layer-version(-by-arn)?|sagemaker \S+-(app-image-configs?|ai-recommendation-job|auto-ml-job(-v2)?)
  |sagemaker describe-(algorithm|model|model-package|inference-component|monitoring-schedule|\S+-job-definition
  |(training|processing|transform|optimization|hyper-parameter-tuning)-job))( |$)`);

const GCLOUD_CHANGING = `create|update|deploy|patch|set|unset|add|remove|enable|disable|start|stop|restart|reset|resize|submit|run|call
  |execute|publish|import|export|cp|mv|rsync|ssh|scp|connect|login|revoke|activate|attach|detach|cancel|apply|write|move|rollback
  |restore|promote|failover|clone|copy|invoke|install|upgrade|suspend|resume|undelete|ack|pull|sign|encrypt|decrypt`;
/** Groups are plural nouns, and these. Any other word before the verb may be a verb itself, with a resource named `list`. */
const GCLOUD_GROUP = "((?!get-)[a-z][a-z-]*s|docker|policy|schedule|cluster|config)";
const GCLOUD_READING = "(list|describe|read|ls|get-iam-policy|get-value|get-health|list-[a-z-]+)";

const GCLOUD_SECRET =
  pattern(String.raw` (print-\S*token|versions access|get-key-string|config-helper|reset-windows-password|get-auth-string|sign-(jwt|url)
  |(oauth-clients( credentials)?|auth-tokens|macsec-key-groups|configs variables) (list|describe|get-value))( |$)
  |^((alpha|beta) )?(auth describe|edge-cloud api-keys)`);

const AZ_SECRET =
  pattern(String.raw`^([a-z][\w-]* )*(\S*(keys?|secrets?|credentials?|password|token|connection-strings?|sas|appsettings
  |publishing-profiles|kv|variable|env|admin-key|query-key|shared-key)) (show|list|download)( |$)
  |^([a-z][\w-]* )+(get|list|show|generate)-\S*(keys?|secrets?|credentials?|password|token|connection-strings?|sas|profiles)( |$)
  |^(iot (hub|dps) policy|network (vpn-connection|express-route auth)|webapp (auth|config (backup|storage-account))
  |appconfig revision|bot authsetting) (show|list)( |$)| show-(cd-url|url|device-config-script)( |$)
  | --(with-secrets|show-(secret|value|sensitive)|include-(secret|key|user-data))`);

export const CLOUDS: Forms = {
  aws: {
    commands: () => ({}),
    flags:
      "* --region=text --profile=text --output=text --query=text --color= --no-cli-pager --no-paginate --no-sign-request --no-cli-auto-prompt --cli-read-timeout= --cli-connect-timeout= --cli-binary-format=",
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
      [AWS_HOLDS_SECRET, PRINTS_SECRET],
      // In spite of their names, these create an identity, buy postage and start a job.
      [
        /^(cognito-identity get-id|importexport get-shipping-label|sagemaker get-scaling-configuration-recommendation)( |$)/,
        CHANGES,
      ],
      [/fileb?:\/\//, unclassified],
    ],
  },
  gcloud: {
    commands: () => ({}),
    flags: "* --project=text --format=text --filter=text --region=text --zone=text --location=text --limit= -q|--quiet",
    risky: "--flags-file= --log-http --impersonate-service-account= --access-token-file= --configuration= --account=",
    operands: "text",
    cases: [
      [pattern(`^((alpha|beta) )?[a-z][a-z-]* (${GCLOUD_GROUP} ){0,4}${GCLOUD_READING}( |$)`), READS],
      [pattern(`^((alpha|beta) )?(?!(alpha|beta) )\\S+ (\\S+ )*?(${GCLOUD_CHANGING})(-\\S+)?( |$)`), CHANGES],
      [/ (delete|destroy|rm|purge)(-\S+)?( |$)|--delete-unmatched/, DELETES],
      [GCLOUD_SECRET, PRINTS_SECRET],
    ],
  },
  az: {
    commands: () => ({}),
    flags: "* -o|--output=text --query=text --subscription=text -g|--resource-group=text -n|--name=text",
    risky: "--debug -f|--file= --destination=",
    operands: "text",
    cases: [
      [/^([a-z][\w-]* ){1,5}(list|show|exists|(list|show)-[a-z-]+)( -.*)?$/, READS],
      [
        /^(\S+ )+(create|update|set|add|remove|start|stop|restart|deallocate|deploy|up|upload|import|invoke|run|build|scale|swap|restore)(-\S+)?( |$)/,
        CHANGES,
      ],
      [/^(\S+ )+(delete|purge)(-\S+)?( |$)|^storage remove/, DELETES],
      [AZ_SECRET, PRINTS_SECRET],
      [/[ =]@|^(rest|find|config|interactive|ssh) /, unclassified],
    ],
  },
  gsutil: group(
    () => ({
      "ls, du, stat": { ...READS, flags: "-lLrhs", operands: "text" },
      "cp, mv, mb": CHANGES,
      rsync: { ...CHANGES, flags: "-dr", cases: [["-d", DELETES]] },
      "rm, rb": DELETES,
    }),
    { before: "-mq" },
  ),
  bq: group(() => ({ "rm, truncate": DELETES })),
  rclone: group(() => ({
    "copy, copyto, move": CHANGES,
    "sync, delete, deletefile, purge": DELETES,
    "config show, config dump": PRINTS_SECRET,
  })),
};

export const EXAMPLES = {
  query: [
    "aws s3 ls s3://bucket/a/",
    "aws --region eu-west-1 ec2 describe-instances --instance-ids i-1 i-2",
    "aws logs tail /aws/lambda/shop --since 1h",
    "aws sts get-caller-identity",
    "aws sagemaker list-training-jobs",
    "aws codepipeline get-pipeline-state --name shop",
    "gcloud compute instances list --project shop",
    "gcloud run services describe shop",
    "az vm list -g shop -o table",
  ],
  publish: ["aws s3 cp a s3://bucket/a", "gcloud run deploy shop", "az vm create -n list"],
  "publish destroy": [
    "aws s3 rm s3://bucket/a",
    "aws ec2 terminate-instances",
    "gcloud compute instances delete list",
    "az group delete -n shop",
    "aws --cli-read-timeout 3 s3 rm s3://bucket/a",
    "gsutil rsync -d a gs://bucket",
    "rclone purge remote:a",
  ],
  "query reveal": [
    "aws ecr get-login-password",
    "aws ssm get-parameter --name a --with-decryption",
    "az storage account keys list -n shop",
    "az iot hub policy list",
    "az webapp deployment container show-cd-url -n shop",
    "az webapp config storage-account list -n shop",
    "gcloud iap oauth-clients list shop",
    "gcloud iam oauth-clients credentials describe a",
    "aws codebuild batch-get-projects --names shop",
    "aws s3control get-data-access --target s3://bucket/a",
    "aws athena get-session-endpoint --session-id 1",
    "aws ivs get-channel --arn a",
    "aws lightsail get-container-services",
    "aws batch describe-job-definitions",
    "aws ecs describe-tasks --tasks a",
    "aws sagemaker describe-training-job --training-job-name a",
    "aws lambda get-layer-version --layer-name a --version-number 1",
    "gcloud beta auth describe a",
    "gcloud alpha edge-cloud api-keys list",
  ],
  reveal: ["gcloud auth print-access-token", "gcloud secrets versions access latest", "az account get-access-token"],
  "incomplete query": ["aws s3 ls --endpoint-url https://example.com"],
  incomplete: [
    "aws s3api get-object --bucket b --key k out",
    "gcloud compute instances frobnicate list",
    "gcloud container clusters get-credentials list",
  ],
};
