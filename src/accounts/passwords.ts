import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { HoldpointError } from "../core/errors.js";

/** 32 MiB for each hash. A stored hash names its own cost, so this can be raised. */
const COST = { N: 2 ** 15, r: 8, p: 3 };
const MIN_CHARACTERS = 8;
export const MAX_PASSWORD_CHARACTERS = 1024;

function derive(password: string, salt: string, cost: typeof COST): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // Keyboards differ in how they compose an accent.
    scrypt(password.normalize("NFKC"), salt, 32, { ...cost, maxmem: 256 * cost.N * cost.r }, (error, hash) =>
      error ? reject(error) : resolve(hash),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  if (password.length > MAX_PASSWORD_CHARACTERS || [...password].length < MIN_CHARACTERS) {
    const range = `${MIN_CHARACTERS} to ${MAX_PASSWORD_CHARACTERS}`;
    throw new HoldpointError("invalid_input", `A password must have ${range} characters.`);
  }
  const salt = randomBytes(16).toString("hex");
  return ["scrypt", COST.N, COST.r, COST.p, salt, (await derive(password, salt, COST)).toString("hex")].join("$");
}

/** Takes as long where there is no hash, so that the time does not tell which names have accounts. */
export async function isPassword(password: string, stored: string | undefined): Promise<boolean> {
  const [, N = COST.N, r = COST.r, p = COST.p, salt = "", hash] = stored?.split("$") ?? [];
  const derived = await derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return hash !== undefined && timingSafeEqual(derived, Buffer.from(hash, "hex"));
}
