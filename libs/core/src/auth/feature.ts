import type { CoreFeature } from '../core-feature.js';
import { AccessGuard } from './access-guard.js';
import { AuthController } from './auth.controller.js';
import { LockoutMail } from './lockout-mail.js';
import { LoginLimiter } from './login-limiter.js';
import { Logins } from './logins.js';
import { PasswordLinkController } from './password-link.controller.js';
import { SecuritySettingsController } from './security-settings.controller.js';
import { SessionController } from './session.controller.js';
import { Tokens } from './tokens.js';

export const authFeature: CoreFeature = {
  controllers: [
    AuthController,
    PasswordLinkController,
    SecuritySettingsController,
    SessionController,
  ],
  services: [AccessGuard, LockoutMail, LoginLimiter, Logins, Tokens],
};
