// Sorts SQL that is given on a command line. This is no parser: text counts as reading only if nothing in it could do
// anything else, in PostgreSQL, MySQL or SQLite.
import type { Word } from "../../core/footprint.js";

export type SqlEffect = "reads" | "changes" | "destroys" | "reveals" | "unknown";

const QUOTED_OR_COMMENT = /'[^']*'|"[^"]*"|`[^`]*`|--\s[^\n]*|\/\*(?![!M+])[^*]*\*\//g;
/** The dialects disagree on where a string or a comment with one of these ends. */
const AMBIGUOUS = /[\\$#[\r]|--\S|\/\*[^*]*(\/\*|\*[^/])|\/\*[!M+]/;
const LOSES = /\b(drop|truncate(?!\s*\()|delete\s+(\w+\s+){0,4}from|update\b(?![^;]*\bwhere\b)[^;]{0,200}\bset)\b/i;
const WRITES =
  /\b(insert|update|delete|merge|upsert|replace(?!\s*\()|(?<!show\s)create|alter|grant|revoke|into|vacuum|reindex|refresh)\b/i;
/** The system's own tables of passwords and their hashes. */
const PASSWORD_TABLES = /\b(pg_(shadow|authid|user_mappings?|subscription)|mysql\W{1,3}(user|global_priv|servers))\b/i;
const READING_START = /^[\s(]*(select|with|show|explain|describe|desc|values|table)\b/i;
/** Any other function may be the database's own, such as `pg_terminate_backend` or `writefile`. */
const HARMLESS_CALLS = new Set(
  `select from where and or not in on as by join exists any all over filter using values union having when then else
  explain between like is distinct count sum avg min max abs round floor ceil coalesce nullif ifnull cast extract length
  lower upper trim substr substring concat left right replace now date datetime strftime date_trunc to_char version
  database current_database row_number rank lag leadingWords array_agg string_agg group_concat json_agg json_extract
  pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size`.split(/\s+/),
);
/** The listing commands of psql and sqlite3. */
const LISTING =
  /^(\\(d[a-zA-Z]{0,3}\+?|l\+?|list|conninfo)( [\w.*"]+)?|\.(tables|schema|fullschema|indexes|indices|databases)( [\w%]+)?|pragma (table_x?info|table_list|index_list|foreign_key_list|integrity_check)( ?\(['"]?\w+['"]?\))?);?$/i;
const LONGEST = 20_000;

/** Undefined for text that is only known when the command runs. */
export function effectOfSql(sql: Word): SqlEffect | undefined {
  if (typeof sql !== "string" || sql.length > LONGEST) return undefined;
  if (LISTING.test(sql.trim())) return "reads";
  const ambiguous = AMBIGUOUS.test(sql);
  // A name in quotes can be called, so it stays a name.
  const bare = ambiguous ? sql : sql.replace(QUOTED_OR_COMMENT, (piece) => (/^[-/]/.test(piece) ? " " : " quoted "));
  if (LOSES.test(bare)) return "destroys";
  if (WRITES.test(bare)) return "changes";
  if (PASSWORD_TABLES.test(sql)) return "reveals";
  const statements = bare.split(";").filter((statement) => statement.trim() !== "");
  const calls = bare.split("(").slice(0, -1).map(lastName);
  // At the start of a line, mysql and sqlite3 take commands of their own.
  const reads =
    !ambiguous &&
    !/['"`]|\n\s*(\.|(system|source|tee|pager|edit|go)\b)|:\w/i.test(bare.replaceAll("::", "")) &&
    statements.every((statement) => READING_START.test(statement)) &&
    calls.every((name) => name === "" || HARMLESS_CALLS.has(name));
  return reads && statements.length > 0 ? "reads" : "unknown";
}

function lastName(text: string): string {
  return (
    text
      .trimEnd()
      .split(/[\s,=<>+*/|)-]/)
      .at(-1) ?? ""
  ).toLowerCase();
}
