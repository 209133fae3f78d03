import { startPostgres } from "../../scripts/throwaway-postgres.mjs";

export default async function setup({ provide }) {
  const given = process.env.HOLDPOINT_TEST_POSTGRES;
  // No test cuts the machine's power, so none can tell whether the disk was flushed.
  const server = given ? undefined : await startPostgres({ fsync: "off", full_page_writes: "off", autovacuum: "off" });
  provide("postgres", given || server.url);
  return () => server?.remove();
}
