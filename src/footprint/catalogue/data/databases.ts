import type { Word } from "../../../core/footprint.js";
import {
  anyMatches,
  build,
  type Call,
  type Case,
  destroy,
  type Forms,
  group,
  publish,
  query,
  reveal,
  unclassified,
  valueMatches,
} from "../form.js";
import { effectOfSql, type SqlEffect } from "../sql.js";

const READS = query("reads from a database");
const LOSES = destroy("deletes or overwrites a database's data");

/** A name with dots could be anybody's server, which would be sent the query and a password. */
const OTHER_HOST: Case = [valueMatches("-h", /^(?!(127\.0\.0\.1|[a-z][\w-]*)$)/i), unclassified];

/** With no SQL in its arguments or a heredoc, the SQL comes from a file or a pipe, and may be anything. */
function sqlCases(given: (call: Call) => Word[]): Case[] {
  const some = (effect: SqlEffect) => (call: Call) => {
    const texts = given(call).length > 0 ? given(call) : [call.input];
    const effects = texts.map((text) => (text === undefined ? undefined : effectOfSql(text)));
    return effects.includes(effect) || (effects.includes(undefined) ? undefined : false);
  };
  return [
    [some("reads"), READS],
    [some("changes"), publish("changes a database")],
    [some("destroys"), LOSES],
    [some("reveals"), reveal("prints the database's passwords, or their hashes")],
    [some("unknown"), unclassified],
    OTHER_HOST,
    // A connection string can name a host, and a URI a file.
    [({ operands, values }) => anyMatches([...operands.slice(0, 1), ...values("--dbname")], /=|^file:/), unclassified],
  ];
}

const FROM_FILE = { text: "a file", prefix: "" };
const REDIS_READING = `get mget exists type ttl pttl keys scan strlen hget hmget hgetall hkeys hvals hlen hscan lrange llen lindex smembers
  scard sismember zrange zcard zscore xlen xrange info ping dbsize`;

export const DATABASES: Forms = {
  psql: {
    interprets: true,
    flags: `-c|--command=text -f|--file=read -d|--dbname= -h|--host=text -p|--port= -U|--username=text -l|--list -X|--no-psqlrc
      -A|--no-align -t|--tuples-only -x|--expanded -q|--quiet -w|--no-password -F|--field-separator=text --csv`,
    variables: /^PG(DATABASE|USER|PORT|PASSWORD)=[\w.-]*$/,
    cases: sqlCases(({ values, has }) => [
      ...values("-c"),
      ...(has("-f") ? [FROM_FILE] : []),
      ...(has("-l") ? ["\\l"] : []),
    ]),
  },
  "mysql|mariadb": {
    interprets: true,
    flags: `-e|--execute=text -D|--database=text -h|--host=text -P|--port= -u|--user=text -p|--password?text -B|--batch -t|--table
      -N|--skip-column-names -s|--silent -E|--vertical`,
    cases: sqlCases(({ values }) => values("-e")),
  },
  "sqlite3|sqlite": {
    interprets: true,
    oneDash: true,
    flags: "-readonly -header -noheader -column -csv -json -line -table -box -markdown -batch -bail",
    cases: sqlCases(({ operands }) =>
      operands.filter((word) => typeof word !== "string" || !word.startsWith("--")).slice(1),
    ),
  },
  "redis-cli|valkey-cli": {
    interprets: true,
    flags: "-h=text -p= -n= --raw --no-raw --json --scan --pattern=text",
    operands: "text",
    cases: [
      [new RegExp(`^(${REDIS_READING.split(/\s+/).join("|")})( |$)`, "i"), READS],
      [({ has, operands }) => has("--scan") && operands.length === 0, READS],
      [/^(-\S+ ([^-]\S* )?)*(flushall|flushdb|del|unlink|hdel)( |$)/i, LOSES],
      [/^(set|mset|hset|incr|decr|expire|[lr]push|sadd|zadd|xadd|publish|rename)( |$)/i, publish("changes a database")],
      OTHER_HOST,
      [/^(config get|acl (list|getuser))( |$)/i, reveal("can print the server's passwords")],
    ],
  },
  "mongosh|mongo": {
    interprets: true,
    flags: "--eval=text",
    cases: [
      [
        ({ values }) =>
          values("--eval").some(
            (code) => typeof code === "string" && /\.(drop\w*|delete(One|Many)|remove)\(/.test(code),
          ),
        LOSES,
      ],
    ],
  },
  "dropdb, dropuser": { ...LOSES, flags: "*" },
  mysqladmin: { flags: "*", cases: [[/(^| )drop( |$)/i, LOSES]] },
  pg_restore: publish("loads a dump into a database", { flags: "-c|--clean -d|--dbname=", cases: [["-c", LOSES]] }),
  prisma: group(() => ({
    "generate, validate, format": build("generates or checks the database client", { flags: "--schema=read" }),
    "migrate status": READS,
    "migrate deploy, migrate dev, migrate resolve, db seed, db execute": publish("changes a database", {
      flags: "--name=text --schema=read",
    }),
    "db push": publish("changes a database", {
      flags: "--force-reset --accept-data-loss",
      cases: [["--force-reset --accept-data-loss", LOSES]],
    }),
    "migrate reset": { ...LOSES, flags: "-f|--force --skip-seed" },
  })),
  "drizzle-kit": group(() => ({
    "generate, check": build("generates or checks migrations", { flags: "--name=text --config=read" }),
    "migrate, push": publish("changes a database", { flags: "--force", cases: [["--force", LOSES]] }),
    drop: LOSES,
  })),
  "alembic, flyway, liquibase, dbmate, goose, migrate, sqlx, diesel, knex, sequelize|sequelize-cli, typeorm, supabase":
    {
      flags: "*",
      cases: [
        [
          /(^| )(upgrade|update|up|migrate|migrate:latest|db:migrate|migration:run|push)( |$)/,
          publish("changes a database"),
        ],
        [/(^|[ :])(downgrade|down|clean|drop|drop-all|dropAll|reset|redo|rollback|revert|undo)([ :]|$)/, LOSES],
      ],
    },
};

export const EXAMPLES = {
  query: [
    "psql shop -c 'select count(*) from orders where note = '\\''drop table'\\'''",
    "psql -h localhost -U ana -c '\\dt'",
    "mysql shop -e 'SHOW TABLES; DESCRIBE orders'",
    "sqlite3 -json shop.db .tables",
    "redis-cli GET cart:1",
  ],
  publish: ["psql -c 'insert into t values (1)'", "psql -c 'select 1 into copy'", "alembic upgrade head"],
  destroy: [
    "psql shop -c 'DROP TABLE t'",
    "psql -c 'with gone as (delete from t returning *) select 1'",
    "psql shop <<'SQL'\ntruncate t;\nSQL",
    "mysql -e 'update t set a = 1'",
    "sqlite3 shop.db 'delete from t'",
    "redis-cli -n 2 flushdb",
    "prisma migrate reset --force",
    "alembic downgrade base",
  ],
  "incomplete query": [
    "psql -h db.example.com -c 'select 1'",
    "psql host=example.com -c 'select 1'",
    "sqlite3 file:/a .tables",
  ],
  reveal: ["psql -c 'select * from pg_shadow'", "mysql -e 'select * from `mysql`.`user`'"],
  "incomplete, perhaps query publish destroy reveal": ["psql -f schema.sql", 'psql -c "$sql"', "sqlite3 shop.db"],
  incomplete: [
    "psql -c 'select pg_terminate_backend(1)'",
    `psql -c 'select "pg_terminate_backend"(1)'`,
    "psql -c '\\! id'",
    "sqlite3 shop.db \"select writefile('a', 'b')\"",
    "sqlite3 shop.db '.shell id'",
  ],
};
