import type { CoreFeature } from '../core-feature.js';
import { CustomerController } from './customer.controller.js';

export const customersFeature: CoreFeature = { controllers: [CustomerController] };
