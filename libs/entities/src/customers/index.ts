import { Feature } from '../common/feature.js';
import { customerKind } from './customer.js';
import { CustomerService } from './customer.service.js';

export * from './customer.js';
export * from './customer.service.js';

export const customersFeature = new Feature({
  kinds: [customerKind],
  services: [CustomerService],
});
