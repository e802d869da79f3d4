import type { CoreFeature } from '../core-feature.js';
import { AccountMail } from './account-mail.js';

export const mailFeature: CoreFeature = { services: [AccountMail] };
