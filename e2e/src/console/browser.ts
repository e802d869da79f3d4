import { jest } from '@jest/globals';
import { eventually } from '@thornbill/runtime/testing/waiting';
import type { Shape } from '@thornbill/tools';
import { execFileSync } from 'node:child_process';
import { chromium, type Locator, type Page } from 'playwright-core';
import { closeClients } from '../harness/device-clients.js';
import { ownDeployment, sysadminOf } from '../harness/own-deployment.js';
import { TenantAdmin } from '../harness/tenant.js';

const WAIT_MS = 30_000;
jest.setTimeout(180_000);

type Scope = Page | Locator;

/**
 * A deployment and a Chromium for the tests around it. Each test also fails if a page throws,
 * breaks the content security policy, or asks a host for anything that its test has not named.
 */
export function useConsole(shape: Shape, overrides = {}) {
  let browser;
  const faults: string[] = [];
  const site = {
    deployment: undefined,
    system: undefined,
    newTenant: () => TenantAdmin.create(site.system),
    /** For a test that brings some about on purpose. */
    takeFaults: () => faults.splice(0),

    /** A browser of its own. Given a REST client, it starts with that login. It may also visit `origins`. */
    async open(user?, path = '/', { origins = [], ...options } = {}): Promise<Page> {
      const { baseURL = site.deployment.endpoints.restUrl } = options;
      const value = JSON.stringify({ token: user?.token, refreshToken: user?.refreshToken });
      const localStorage = user ? [{ name: 'thornbill.session', value }] : [];
      const context = await browser.newContext({
        baseURL,
        viewport: { width: 1440, height: 900 },
        locale: 'en-US',
        reducedMotion: 'reduce',
        storageState: { cookies: [], origins: [{ origin: baseURL, localStorage }] },
        ...options,
      });
      context.setDefaultTimeout(WAIT_MS);
      const page = await context.newPage();
      page.on('pageerror', (error) => faults.push(error.stack));
      page.on(
        'console',
        (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()),
      );
      page.on(
        'request',
        (request) =>
          [baseURL, ...origins].includes(new URL(request.url()).origin) ||
          faults.push(request.url()),
      );
      await page.goto(path);
      return page;
    },
  };

  beforeAll(async () => {
    site.deployment = await ownDeployment(shape, {
      USAGE_STATS_REPORT_INTERVAL: '1',
      ...overrides,
    });
    [browser] = await Promise.all([
      chromium.launch({
        executablePath: execFileSync('which', ['chromium-headless-shell']).toString().trim(),
        args: [
          '--no-proxy-server',
          '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
        ],
      }),
      site.deployment.start(),
    ]);
    site.system = await sysadminOf(site.deployment);
  });
  afterEach(async () => {
    closeClients();
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), site.deployment?.destroy()]));
  return site;
}

const pageOf = (scope: Scope): Page => ('page' in scope ? scope.page() : scope);

export const role = (scope: Scope, kind, name?: string | RegExp) =>
  scope.getByRole(kind, { name, exact: true });
export const click = (scope: Scope, name: string | RegExp, kind = 'button') =>
  role(scope, kind, name).first().click();
export const sees = (scope: Scope, text: string | RegExp) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();
export const row = (scope: Scope, hasText: string | RegExp) =>
  scope.getByRole('row').filter({ hasText });

export const field = (scope: Scope, label: string) =>
  scope
    .getByLabel(new RegExp(`^${label}( \\*)?$`))
    .and(pageOf(scope).locator('input, textarea, [contenteditable]'));

export async function fill(scope: Scope, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(scope, label).fill(value);
}

export async function choose(scope: Scope, label: string, option: string) {
  await field(scope, label).click();
  await click(pageOf(scope), option, 'option');
}

export async function fromMenu(scope: Scope, button: string, item: string) {
  await click(scope, button);
  await click(pageOf(scope), item, 'menuitem');
}

/** Fills in the dialog that is opening, presses its button, and waits until it has gone. */
export async function submit(
  page: Page,
  title: string | RegExp,
  button: string,
  steps?: Record<string, string> | ((dialog: Locator) => Promise<unknown>),
) {
  const dialog = role(page, 'dialog', title);
  await (typeof steps === 'function' ? steps(dialog) : fill(dialog, steps ?? {}));
  await click(dialog, button);
  await dialog.waitFor({ state: 'hidden' });
}

/** Presses Save, and waits until the server has taken it. */
export async function save(page: Page, path: string) {
  const answered = page.waitForResponse(
    (response) =>
      response.request().method() === 'POST' && new URL(response.url()).pathname === path,
  );
  await click(page, 'Save');
  const response = await answered;
  expect([response.status(), await response.text()]).toEqual([200, expect.anything()]);
  await sees(page, /^Saved/);
}

export const linesOf = async (scope: Scope, codeBlock: string) =>
  (await role(scope, 'group', codeBlock).innerText()).split('\n');

export async function givePassword(page: Page, { email, password }) {
  await fill(page, { Email: email, Password: password });
  await page.keyboard.press('Enter');
}

export const isLoggedIn = (page: Page) => page.locator('.frame').waitFor();

export async function logIn(page: Page, email: string, password: string) {
  await givePassword(page, { email, password });
  await role(page, 'button', 'Account menu').waitFor();
}

export async function giveFile(page: Page, button: string, name: string, content: string | Buffer) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), click(page, button)]);
  await chooser.setFiles({
    name,
    mimeType: name.endsWith('.svg') ? 'image/svg+xml' : 'text/plain',
    buffer: Buffer.from(content),
  });
}

export async function downloaded(page: Page, start: () => Promise<unknown>) {
  const [download] = await Promise.all([page.waitForEvent('download'), start()]);
  return Buffer.concat(await (await download.createReadStream()).toArray()).toString();
}

export async function drag(from: Locator, to: { x: number; y: number } | Locator) {
  const { mouse } = from.page();
  await from.hover();
  await mouse.down();
  const { x, y, width = 0, height = 0 } = 'boundingBox' in to ? await to.boundingBox() : to;
  await mouse.move(x + width / 2, y + height / 2, { steps: 8 });
  await mouse.up();
}

export const soon = (check) => eventually(check, WAIT_MS);
