import { GitBranch, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { RuleChain } from '../api/entities.js';
import { perform } from '../api/queries.js';
import { AddNamedButton } from '../entities/named.js';
import { descriptionOf } from '../entities/owned.js';
import { navigate } from '../shell/leave-guard.js';
import { useUser } from '../shell/user.js';
import {
  ActionButtons,
  chooseFile,
  CREATED,
  Empty,
  Page,
  PagedList,
  Tag,
  Titled,
} from '../ui/index.js';
import { chainActions, importChains, shortIdOf } from './chains.js';

const create = async (name: string): Promise<string> =>
  `/rule-chains/${(await api.post('/api/ruleChain', {}, { name })).id.id}`;
const importFile = async (): Promise<void> =>
  navigate(await importChains(await chooseFile('.json')));

export default function ChainsPage(): ReactNode {
  const { canManage } = useUser();
  return (
    <Page
      title="Rule chains"
      description="A message runs through the chain of its profile, or else the root chain."
      actions={
        canManage && (
          <>
            <ActionButtons
              actions={[{ label: 'Import', icon: Upload, run: () => perform(importFile()) }]}
            />
            <AddNamedButton noun="rule chain" create={create} />
          </>
        )
      }
    >
      <PagedList<RuleChain>
        label="Rule chains"
        defaultSort="name"
        load={(link) => api.page('/api/ruleChains', { ...link, includeProblems: 'true' })}
        href={({ id }) => `/rule-chains/${id.id}`}
        columns={[
          {
            title: 'Name',
            sort: 'name',
            cell: (chain) => (
              <Titled
                title={
                  <>
                    {chain.name} {chain.root && <Tag color="brand">Root</Tag>}{' '}
                    {chain.problem && <Tag color="red">Problem</Tag>}
                  </>
                }
                note={chain.problem ?? descriptionOf(chain)}
              />
            ),
          },
          { title: 'ID', cell: (chain) => <span className="mono">{shortIdOf(chain)}</span> },
          CREATED,
        ]}
        actions={(chain) => chainActions(chain, canManage)}
        empty={<Empty icon={GitBranch} title="No rule chains" />}
      />
    </Page>
  );
}
