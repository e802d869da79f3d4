import { SecretBox, type SecretStore } from '@thornbill/entities';
import { BEFORE_ALL_IDS, LEFT_OUT, type Uuid } from '@thornbill/model';
import { NODE_SECRETS, updateSealed } from './configuration-box.js';
import { missingSecrets } from './node-secrets.js';

const BATCH = 200;

const WITH_SECRETS = `
  SELECT node.id, node.configuration, secrets, ARRAY[title, chain.name, node.name] AS names
  FROM rule_node node JOIN rule_chain chain ON chain.id = rule_chain_id JOIN tenant ON tenant.id = tenant_id
  WHERE secrets IS NOT NULL AND node.id > $1 ORDER BY node.id LIMIT ${BATCH}`;

interface Row {
  readonly id: Uuid;
  readonly configuration: string | null;
  readonly secrets: string;
  readonly names: [tenant: string, chain: string, node: string];
}

export const resealNodes: SecretStore = async (transaction, oldKey, newKey) => {
  const [from, to] = [
    oldKey && new SecretBox(oldKey, NODE_SECRETS),
    new SecretBox(newKey, NODE_SECRETS),
  ];
  const lost: string[] = [];
  const resealed = (row: Row): Parameters<typeof updateSealed>[1][number] => {
    if (from !== undefined) {
      const secrets = to.seal(from.open(Buffer.from(row.secrets, 'base64')));
      return { ...row, secrets: secrets.toString('base64') };
    }
    const configuration = row.configuration ?? JSON.stringify(LEFT_OUT);
    const [tenant, chain, node] = row.names.map((name) => JSON.stringify(name));
    const fields = missingSecrets(JSON.parse(configuration)).join(', ') || 'a secret not in use';
    lost.push(`Tenant ${tenant}, rule chain ${chain}, node ${node}: ${fields}`);
    return { ...row, configuration, secrets: null };
  };
  for (let after: Uuid | undefined = BEFORE_ALL_IDS; after !== undefined;) {
    const rows: Row[] = await transaction.query<Row>(WITH_SECRETS, [after]);
    await updateSealed(transaction, rows.map(resealed));
    after = rows.at(-1)?.id;
  }
  return lost.sort();
};
