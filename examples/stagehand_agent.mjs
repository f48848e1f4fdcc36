// Stagehand as an agent. Its model's address and key come from OPENAI_BASE_URL and OPENAI_API_KEY.
import { writeFileSync } from "node:fs";
import { Stagehand } from "@browserbasehq/stagehand";

const { COACT_CDP_URL, COACT_MODEL, COACT_OBJECTIVE, COACT_ANSWER_FILE, OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
const stagehand = new Stagehand({
  env: "LOCAL",
  localBrowserLaunchOptions: { cdpUrl: COACT_CDP_URL },
  model: { modelName: `openai/${COACT_MODEL}`, baseURL: OPENAI_BASE_URL, apiKey: OPENAI_API_KEY },
  disablePino: true,
  keepAlive: true,
});
await stagehand.init();
const { message } = await stagehand.agent({ mode: "dom" }).execute({ instruction: COACT_OBJECTIVE, maxSteps: 30 });
writeFileSync(COACT_ANSWER_FILE, message ?? "");
// The browser stays open, to be scored.
process.exit(0);
