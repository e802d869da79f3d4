import type { CoreFeature } from '../core-feature.js';
import { SignOnLinkController } from './sign-on-link.controller.js';
import { DomainController } from './domain.controller.js';
import { IdentityProviders } from './identity-providers.js';
import { OAuth2ClientController } from './oauth2-client.controller.js';
import { SignOnController } from './sign-on.controller.js';
import { SignOn } from './sign-on.js';

export const oauth2Feature: CoreFeature = {
  controllers: [SignOnLinkController, DomainController, OAuth2ClientController, SignOnController],
  services: [IdentityProviders, SignOn],
};
