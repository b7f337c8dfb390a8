// Starts a real OpenID Connect provider on a free port, prints its address, and reads the contest's.
// Any password does. Someone who signs in as NAME has the e-mail address NAME@example.edu.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";

const { default: Provider } = await import(`${process.env.JUDGER_TEST_OIDC_PROVIDER}/lib/index.js`);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(issuer);
const [contest] = await once(createInterface(process.stdin), "line");

const provider = new Provider(issuer, {
  clients: [{ client_id: "contest", client_secret: "CLIENT-SECRET", redirect_uris: [`${contest}/oidc/return`] }],
  claims: { email: ["email", "email_verified"] },
  findAccount: (_, name) => ({
    accountId: name,
    claims: () => ({ sub: name, email: `${name}@example.edu`, email_verified: name !== "unverified" }),
  }),
});
provider.use(async (context, next) => {
  await next();
  // Its own pages would load a font from another host.
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/g, "");
});
server.on("request", (request, response) =>
  request.url === "/favicon.ico" ? response.end() : provider.callback()(request, response),
);
