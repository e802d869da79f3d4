import { Download, KeyRound } from 'lucide-react';
import { api, Verbatim } from '../api/client.js';
import type { RuleChain } from '../api/entities.js';
import { announceError, perform } from '../api/queries.js';
import { promoteAction, renameAction } from '../entities/named.js';
import { type Action, type Actions, deleteAction, readJsonObject, saveJson } from '../ui/index.js';
import { deletionWarning } from './problems.js';

/** What tells chains of one name apart. */
export const shortIdOf = ({ id }: RuleChain): string => `…${id.id.slice(-6)}`;

const asGiven = (part: object): Verbatim => new Verbatim(JSON.stringify(part));

/** In ThingsBoard's format, without what belongs to this installation. */
async function exportChain(
  { id, name, type, additionalInfo, configuration }: RuleChain,
  includeSecrets: boolean,
): Promise<void> {
  const { firstNodeIndex, nodes, connections } = await api.get(
    '/api/ruleChain/{ruleChainId}/metadata',
    { ruleChainId: id.id, includeSecrets: String(includeSecrets) },
  );
  saveJson(name, {
    ruleChain: {
      name,
      type,
      firstRuleNodeId: null,
      root: false,
      debugMode: false,
      configuration,
      additionalInfo,
    },
    metadata: {
      firstNodeIndex,
      nodes: nodes?.map(
        ({ id: _, createdTime, ruleChainId, externalId, problem, ...node }) => node,
      ),
      connections,
      ruleChainConnections: null,
    },
  });
}

/** Takes one chain's file, or that of several. No new chain is the root. It gives the path of the page that shows them. */
export async function importChains(file: File): Promise<string> {
  const { ruleChain, ruleChains, metadata } = await readJsonObject(file);
  if (Array.isArray(ruleChains)) {
    const results = await api.post('/api/ruleChains/import', {}, asGiven({ ruleChains, metadata }));
    const failures = results.flatMap(({ ruleChainName, error }) =>
      error ? `${ruleChainName}: ${error}` : [],
    );
    const id = results[0]?.ruleChainId?.id;
    if (failures.length > 0 || id === undefined)
      throw new Error(failures.join('; ') || `${file.name} holds no rule chain.`);
    return results.length > 1 ? '/rule-chains' : `/rule-chains/${id}`;
  }
  if (!ruleChain || !metadata)
    throw new Error(`${file.name} is not a rule chain: it needs “ruleChain” and “metadata”.`);
  const { id } = await api.post(
    '/api/ruleChain',
    {},
    asGiven({ ...ruleChain, id: null, tenantId: null, version: null, root: false }),
  );
  try {
    const { nodes } = metadata as { nodes?: object[] | null };
    await api.post(
      '/api/ruleChain/metadata',
      {},
      asGiven({
        ...metadata,
        ruleChainId: id,
        version: null,
        nodes: nodes?.map((node) => ({ ...node, id: null })),
      }),
    );
    return `/rule-chains/${id.id}`;
  } catch (error) {
    await api.delete('/api/ruleChain/{ruleChainId}', { ruleChainId: id.id });
    throw error;
  }
}

/** Each save of the nodes raises the version, and is no conflict with a new name. */
async function rename({ id }: RuleChain, name: string): Promise<void> {
  const latest = await api.get('/api/ruleChain/{ruleChainId}', { ruleChainId: id.id });
  await api.post('/api/ruleChain', {}, { ...latest, name });
}

function deleteChainAction({ id, name }: RuleChain, onDeleted?: () => void): Action {
  const target = { ruleChainId: id.id };
  const remove = (): Promise<void> =>
    api.delete('/api/ruleChain/{ruleChainId}', target).then(onDeleted);
  const ask = async (): Promise<void> => {
    const callers = await api.get('/api/ruleChain/{ruleChainId}/callers', target);
    deleteAction(name, remove, deletionWarning(id.id, callers)).run();
  };
  return { ...deleteAction(name, remove), run: () => ask().catch(announceError) };
}

export function chainActions(
  chain: RuleChain,
  canManage: boolean,
  onDeleted?: () => void,
): Actions {
  const target = { ruleChainId: chain.id.id };
  const canReplace = canManage && !chain.root;
  return [
    canManage && renameAction(chain.name, (name) => rename(chain, name)),
    canReplace &&
      promoteAction(
        chain.name,
        'root',
        'It then gets every message whose profile names no chain. What it does not save is not stored.',
        () => api.post('/api/ruleChain/{ruleChainId}/root', target),
      ),
    { label: 'Export', icon: Download, run: () => perform(exportChain(chain, false)) },
    canManage && {
      label: 'Export with secrets',
      icon: KeyRound,
      run: () => perform(exportChain(chain, true)),
    },
    canReplace && deleteChainAction(chain, onDeleted),
  ];
}
