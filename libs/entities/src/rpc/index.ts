import { Feature } from '../common/feature.js';
import { RpcRecords } from './rpc-records.js';

export * from './rpc-record.js';
export * from './rpc-records.js';

export const rpcFeature = new Feature({
  tables: [{ table: 'rpc', deletion: 'cascade', onTransfer: { deleteBy: 'device_id' } }],
  services: [RpcRecords],
});
