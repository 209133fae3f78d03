// Where finance decides. `holdpoint serve` on the same store would do as well.
import { join } from "node:path";
import { createHandler } from "holdpoint/server";
import { signedIn } from "../../../lib/shop";

const inbox = await createHandler({
  url: `http://127.0.0.1:${process.env.PORT ?? 3000}/inbox`,
  policy: join(process.cwd(), "holdpoint.yaml"),
  authenticate(request) {
    const user = signedIn(request);
    return user?.groups.includes("finance") ? { kind: "person", ...user } : undefined;
  },
});
const handle = (request: Request) => inbox.fetch(request);

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST, handle as PUT };
