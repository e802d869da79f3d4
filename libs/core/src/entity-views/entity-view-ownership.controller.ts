import { Controller } from '@nestjs/common';
import { CustomerService, EntityViewService, mapPage, RelationService } from '@thornbill/entities';
import { ownershipRoutes } from '../customers/ownership-routes.js';
import {
  entityViewInfoJson,
  entityViewInfoSchema,
  entityViewJson,
  entityViewSchema,
  typeQuery,
} from './entity-view.schema.js';

@Controller('api')
export class EntityViewOwnershipController extends ownershipRoutes({
  name: 'entityView',
  schema: entityViewSchema,
  json: entityViewJson,
  infoSchema: entityViewInfoSchema,
  infoQuery: typeQuery,
}) {
  constructor(views: EntityViewService, customers: CustomerService, relations: RelationService) {
    super({
      entities: views,
      customers,
      relations,
      async infosOf(scope, customerId, query) {
        const where = { type: query.type, customerId };
        return mapPage(await views.pageOfInfos(scope, query, where), entityViewInfoJson);
      },
    });
  }
}
