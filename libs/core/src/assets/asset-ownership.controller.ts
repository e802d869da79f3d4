import { Controller } from '@nestjs/common';
import { AssetService, CustomerService, mapPage, RelationService } from '@thornbill/entities';
import { ownershipRoutes } from '../customers/ownership-routes.js';
import {
  assetFilterOf,
  assetInfoJson,
  assetInfoQuery,
  assetInfoSchema,
  assetJson,
  assetSchema,
} from './asset.schema.js';

@Controller('api')
export class AssetOwnershipController extends ownershipRoutes({
  name: 'asset',
  schema: assetSchema,
  json: assetJson,
  infoSchema: assetInfoSchema,
  infoQuery: assetInfoQuery,
}) {
  constructor(assets: AssetService, customers: CustomerService, relations: RelationService) {
    super({
      entities: assets,
      customers,
      relations,
      async infosOf(scope, customerId, query) {
        const where = { ...assetFilterOf(query), customerId };
        return mapPage(await assets.pageOfInfos(scope, query, where), assetInfoJson);
      },
    });
  }
}
