import type { CoreFeature } from '../core-feature.js';
import { CodeSender } from './code-sender.js';
import { EnrolmentController } from './enrolment.controller.js';
import { TwoFactorAdminController } from './two-factor-admin.controller.js';
import { VerificationController } from './verification.controller.js';

export const twoFactorFeature: CoreFeature = {
  controllers: [EnrolmentController, TwoFactorAdminController, VerificationController],
  services: [CodeSender],
};
