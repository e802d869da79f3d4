import { Feature } from '../common/feature.js';
import { AccountLinks } from './account-links.js';
import { AccountService } from './account.service.js';
import { loginSessionTable } from './login-session.js';
import { LoginSessions } from './login-sessions.js';
import { addSignIn } from './migrations/add-sign-in.js';
import { indexEmailCase } from './migrations/index-email-case.js';
import { SecuritySettings } from './security-settings.js';
import { SessionExpiry } from './session-expiry.js';
import { userCredentialsTable, userKind } from './user.js';
import { UserService } from './user.service.js';

export * from './account-links.js';
export * from './account.service.js';
export { recoverAccount } from './credentials.js';
export { foldedEmail } from './email.js';
export type { ClientInfo, LoginSession } from './login-session.js';
export * from './login-sessions.js';
export { hasExpired, passwordPolicySchema, passwordProblem } from './password-policy.js';
export * from './rights.js';
export * from './security-settings.js';
export {
  AUTHORITIES,
  type Authority,
  type Caller,
  displayNameOf,
  ownSessionOf,
  PENDING_LOGINS,
  type PendingLogin,
  type Session,
  type User,
  userKind,
  userScope,
} from './user.js';
export * from './user.service.js';

export const usersFeature = new Feature({
  kinds: [userKind],
  tables: [
    { table: userCredentialsTable, deletion: 'cascade' },
    { table: loginSessionTable, deletion: 'cascade' },
    { table: 'revoked_session', deletion: 'manual' },
    { table: 'security_settings', deletion: 'manual' },
  ],
  migrations: [indexEmailCase, addSignIn],
  services: [AccountLinks, AccountService, LoginSessions, SecuritySettings, UserService],
  jobs: [SessionExpiry],
});
