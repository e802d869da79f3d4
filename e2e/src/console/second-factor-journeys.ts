import { TOTP } from 'otpauth';
import { encode } from 'uqr';
import { newUser } from '../harness/users.js';
import {
  choose,
  click,
  downloaded,
  field,
  fill,
  fromMenu,
  givePassword,
  isLoggedIn,
  linesOf,
  logIn,
  role,
  row,
  save,
  sees,
  soon,
  submit,
} from './browser.js';

const PHONE = { viewport: { width: 375, height: 700 } };
const LIMITS = { minVerificationCodeSendPeriod: 30, totalAllowedTimeForVerification: 600 };

async function giveCode(page, Code) {
  await fill(page, { Code });
  await click(page, 'Verify');
}

/** Sets up an app with the key on the page, which must be the QR code's too. Gives its next code. */
async function enrolApp(page, scope, email) {
  const [secret] = await linesOf(scope, 'Or type in this key');
  const { data } = encode(`otpauth://totp/Thornbill:${email}?issuer=Thornbill&secret=${secret}`, {
    ecc: 'M',
    border: 4,
  });
  const drawn = await role(scope, 'img', 'QR code')
    .locator('path')
    .evaluate(
      (path, rows) =>
        rows.map((cells, y) => cells.map((_, x) => path.isPointInFill({ x: x + 0.5, y: y + 0.5 }))),
      data,
    );
  expect(drawn).toEqual(data);
  // The code of the step before passes too, which leaves the present one for a login.
  const app = new TOTP({ secret });
  await soon(() => expect(app.remaining()).toBeGreaterThan(5000));
  await fill(scope, { Code: app.generate({ timestamp: Date.now() - 30_000 }) });
  await click(scope, 'Set up');
  return () => app.generate();
}

/** For a deployment whose system mail goes to `smtp`. */
export function secondFactorJourneys(site, smtp) {
  describe('second factors', () => {
    const offer = (providers, more = {}) =>
      site.system.post('/api/2fa/settings', { ...LIMITS, providers, ...more });
    afterEach(() => offer([]));

    test('an app and backup codes are set up, asked for at the login, replaced and reset', async () => {
      const settings = await site.open(site.system, '/security/two-factor');
      await click(settings, 'Authenticator app', 'switch');
      await click(settings, 'Backup codes', 'switch');
      await save(settings, '/api/2fa/settings');

      const tenant = await site.newTenant();
      const viewer = await newUser(tenant, { readOnly: true });
      const page = await site.open(viewer, '/account/two-factor');
      await click(row(page, 'Authenticator app'), 'Set up');
      const nextCode = await enrolApp(page, role(page, 'dialog'), viewer.email);
      await role(page, 'dialog').waitFor({ state: 'hidden' });
      await click(row(page, 'Backup codes'), 'Set up');
      const codes = await linesOf(page, 'Backup codes');
      expect((await downloaded(page, () => click(page, 'Download'))).trim().split('\n')).toEqual(
        codes,
      );
      await submit(page, 'Your backup codes', 'Done');

      const phone = await site.open(undefined, '/devices', PHONE);
      await givePassword(phone, viewer);
      await giveCode(phone, '12345');
      await sees(phone, 'Verification code is incorrect');
      expect(await phone.evaluate(() => localStorage.getItem('thornbill.session'))).toBeNull();
      await giveCode(phone, nextCode());
      await sees(phone, 'No devices yet');

      const third = await site.open();
      await third.clock.install();
      await givePassword(third, viewer);
      await field(third, 'Code').waitFor();
      await third.clock.fastForward(600_000);
      await sees(third, 'The time for the second step has run out');
      await givePassword(third, viewer);
      await choose(third, 'Method', 'Backup codes');
      await giveCode(third, codes[0]);
      await isLoggedIn(third);

      // Another session has given the app's last code, so this one must confirm again.
      await page.reload();
      await sees(page, '9 codes left');
      await fromMenu(row(page, 'Backup codes'), 'Actions', 'Replace');
      await click(role(page, 'dialog'), 'Replace');
      await submit(page, 'Confirm that it is you', 'Confirm', async (dialog) => {
        await choose(dialog, 'Method', 'Backup codes');
        await fill(dialog, { Code: codes[1] });
      });
      expect(await linesOf(page, 'Backup codes')).not.toContain(codes[2]);
      await sees(page, '10 codes left');

      const admin = await site.open(tenant, '/users');
      await click(admin, viewer.email);
      await sees(admin, 'Authenticator app, Backup codes');
      await click(admin, 'Reset second factors');
      await submit(admin, /^Reset the second factors/, 'Reset');
      await third.reload();
      await logIn(third, viewer.email, viewer.password);
    });

    test('where one is enforced, a login sets it up, by app or by mail', async () => {
      const codes = () =>
        smtp.mails.flatMap(({ text }) => /Your code is (\d+)/.exec(text)?.[1] ?? []);
      const mailedCode = async (page) => {
        const before = codes().length;
        await click(page, 'Send a code');
        await soon(() => expect(codes()).toHaveLength(before + 1));
        return codes().at(-1);
      };
      await site.system.post('/api/admin/settings', { key: 'mail', jsonValue: smtp.settings });
      const tenant = await site.newTenant();
      const other = await newUser(tenant);
      await offer(
        [
          { providerType: 'TOTP', issuerName: 'Thornbill' },
          { providerType: 'EMAIL', verificationCodeLifetime: 300 },
          { providerType: 'BACKUP_CODE', codesQuantity: 4 },
        ],
        {
          enforceTwoFa: true,
          enforcedUsersFilter: { type: 'TENANT_ADMINISTRATORS', tenantsIds: [tenant.tenantId] },
        },
      );
      const page = await site.open(undefined, '/customers', PHONE);
      await givePassword(page, tenant);
      await enrolApp(page, page, tenant.email);
      await click(page, 'Make backup codes');
      expect(await linesOf(page, 'Backup codes')).toHaveLength(4);
      await click(page, 'Done');
      await sees(page, 'No customers yet');

      const theirs = await site.open();
      await givePassword(theirs, other);
      await choose(theirs, 'Method', 'Mail');
      await fill(theirs, { Code: await mailedCode(theirs) });
      await click(theirs, 'Set up');
      await click(theirs, 'Not now');
      await fromMenu(theirs, 'Account menu', 'Log out');
      await givePassword(theirs, other);
      const code = await mailedCode(theirs);
      expect(await role(theirs, 'button', /^Send again in \d+ s$/).isDisabled()).toBe(true);
      await giveCode(theirs, code);
      await isLoggedIn(theirs);
    });
  });
}
