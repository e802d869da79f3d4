import type { CoreFeature } from '../core-feature.js';
import { AccessGuard } from './access-guard.js';
import { AuthController } from './auth.controller.js';
import { LoginLimiter } from './login-limiter.js';
import { PasswordLinkController } from './password-link.controller.js';
import { Tokens } from './tokens.js';

export const authFeature: CoreFeature = {
  controllers: [AuthController, PasswordLinkController],
  services: [AccessGuard, LoginLimiter, Tokens],
};
