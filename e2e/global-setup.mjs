// One deployment serves every test that only uses the platform. Each test works in a tenant of its own.
import { Deployment } from '../dist/tools/index.js';

export default async function startPlatform() {
  const deployment = await Deployment.create(process.env.THORNBILL_E2E_SHAPE ?? 'embedded', {
    NODE_OPTIONS: `${process.env.NODE_OPTIONS} --require "${import.meta.dirname}/cheap-passwords.cjs"`,
    TB_TRANSPORT_SESSIONS_REPORT_TIMEOUT: '200',
    TB_SERVER_WS_DYNAMIC_PAGE_LINK_REFRESH_INTERVAL_SEC: '1',
    USAGE_STATS_REPORT_INTERVAL: '1',
    TB_QUEUE_RULE_ENGINE_STATS_PRINT_INTERVAL_MS: '1000',
    // The name alone, so that the same server is refused by its address.
    THORNBILL_OUTBOUND_ALLOW: 'localhost',
    THORNBILL_CORS_ORIGINS: 'capacitor://localhost, https://App.example.com:443/',
  });
  globalThis.deployment = deployment;
  await deployment.start();
  const endpoints = deployment.endpoints;
  const login = await fetch(`${endpoints.restUrl}/api/auth/login`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ username: 'sysadmin@thornbill.local', password: endpoints.password }),
  });
  process.env.THORNBILL_E2E = JSON.stringify({
    ...endpoints,
    sysadminToken: (await login.json()).token,
  });
}
