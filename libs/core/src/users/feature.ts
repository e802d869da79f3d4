import type { CoreFeature } from '../core-feature.js';
import { UserAccessController } from './user-access.controller.js';
import { UserController } from './user.controller.js';

export const usersFeature: CoreFeature = { controllers: [UserAccessController, UserController] };
