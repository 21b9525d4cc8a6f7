// Makes the calls in $PLAN with an official TypeScript client, and prints what came back.

const plan = JSON.parse(process.env.PLAN);
const modules =
  plan.era === "sdk1"
    ? ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/stdio.js"]
    : ["client", "client/stdio"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const transport = plan.url
  ? new sdk.StreamableHTTPClientTransport(new URL(plan.url), {
      requestInit: { headers: { Authorization: `Bearer ${plan.token}` } },
    })
  : new sdk.StdioClientTransport({ command: plan.command, args: plan.args, env: { XYD_API_TOKEN: plan.token } });
let revision;
const setVersion = transport.setProtocolVersion?.bind(transport);
transport.setProtocolVersion = (version) => {
  revision = version;
  setVersion?.(version);
};
const options = plan.era === "auto" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new sdk.Client({ name: "journey", version: "1" }, options);
await client.connect(transport);

const { tools } = await client.listTools();
const results = [];
for (const [name, given] of plan.calls) {
  results.push(await client.callTool({ name, arguments: given }));
}
const page = await client.readResource({ uri: results.at(-1).content.at(-1).uri });
await client.close();
const answers = results.map((result) => result.content[0].text);
console.log(JSON.stringify({ revision, tools: tools.length, answers, page: page.contents[0].text }));
