import { Button } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { ReactFlowProvider } from '@xyflow/react';
import '@xyflow/react/base.css';
import { Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RuleChain } from '../api/entities.js';
import { announce, useApi, useChange } from '../api/queries.js';
import { Conflict, isConflict } from '../forms/index.js';
import { navigate, useLeaveGuard } from '../shell/leave-guard.js';
import { useUser } from '../shell/user.js';
import {
  ActionMenu,
  formatTime,
  IconButton,
  Loaded,
  Page,
  Problem,
  Tag,
  useIdParam,
  useUrlState,
} from '../ui/index.js';
import { Canvas } from './canvas.js';
import { CatalogueContext, CATEGORIES } from './catalogue.js';
import { chainActions, shortIdOf } from './chains.js';
import './editor.css';
import type { Metadata } from './graph.js';
import { Inspector } from './inspector.js';
import { isCovered } from '../ui/is-covered.js';
import { ProblemList } from './problem-list.js';
import { useChainDraft } from './use-chain.js';

const PARENT = { label: 'Rule chains', href: '/rule-chains' };

export default function EditorPage(): ReactNode {
  const target = { ruleChainId: useIdParam() };
  const chain = useApi('/api/ruleChain/{ruleChainId}', target);
  const metadata = useApi('/api/ruleChain/{ruleChainId}/metadata', target);
  const types = useApi(
    '/api/components',
    { componentTypes: Object.keys(CATEGORIES).join() },
    { staleTime: Infinity },
  );
  const data = chain.data &&
    metadata.data &&
    types.data && { chain: chain.data, stored: metadata.data, catalogue: types.data };
  return (
    <Loaded
      from={{
        data,
        error: chain.error ?? metadata.error ?? types.error,
        refetch: () => location.reload(),
      }}
    >
      {({ catalogue, ...loaded }) => (
        <CatalogueContext value={catalogue}>
          <ReactFlowProvider>
            <Editor {...loaded} />
          </ReactFlowProvider>
        </CatalogueContext>
      )}
    </Loaded>
  );
}

function Editor({ chain, stored }: { chain: RuleChain; stored: Metadata }): ReactNode {
  const { canManage } = useUser();
  const draft = useChainDraft(chain, stored, useUrlState()[0].get('node'));
  const { isChanged, undo, redo } = draft;
  const saving = useChange(async (overwrite: boolean) => {
    const saved = await draft.save(overwrite);
    const hasProblem = [saved, ...(saved.nodes ?? [])].some(({ problem }) => problem);
    announce(hasProblem ? 'Saved, with problems' : 'Saved');
  });
  const save = (): void => {
    // The draft still has the last readable value of such a field, which is not what was typed.
    const unreadable = [...document.querySelectorAll<HTMLInputElement>('.inspector input')].find(
      ({ validity }) => validity.customError,
    );
    if (unreadable) unreadable.reportValidity();
    else if (isChanged && !saving.isPending) saving.mutate(false);
  };
  useLeaveGuard(isChanged);
  useHotkeys([['mod+S', save]], [], true);
  useHotkeys([
    ['mod+Z', () => isCovered() || undo?.()],
    ['mod+shift+Z', () => isCovered() || redo?.()],
  ]);
  // A new chain is empty for a start, and the canvas says what to do.
  const isBlank = !chain.root && !stored.nodes?.length;
  return (
    <Page
      title={chain.name}
      layout="fill"
      parent={PARENT}
      status={
        <>
          {chain.root && <Tag color="brand">Root</Tag>}
          <span className="faint">
            Created {formatTime(chain.createdTime)} · ID {shortIdOf(chain)}
          </span>
          {isChanged && <span className="faint">Unsaved changes</span>}
        </>
      }
      actions={
        <>
          {canManage && (
            <>
              <IconButton
                variant="default"
                repeats
                icon={Undo2}
                label="Undo"
                disabled={!undo}
                onClick={() => undo?.()}
              />
              <IconButton
                variant="default"
                repeats
                icon={Redo2}
                label="Redo"
                disabled={!redo}
                onClick={() => redo?.()}
              />
              <Button disabled={!isChanged} loading={saving.isPending} onClick={save}>
                Save
              </Button>
            </>
          )}
          <ActionMenu
            large
            label="Rule chain actions"
            actions={chainActions(chain, canManage, () => navigate(PARENT.href))}
          />
        </>
      }
    >
      {isConflict(saving.error) ? (
        <Conflict
          saveMine={() => saving.mutate(true)}
          takeTheirs={() => {
            saving.reset();
            draft.discard();
          }}
        />
      ) : (
        <Problem error={saving.error} />
      )}
      <ProblemList draft={draft} ofChain={isBlank ? null : stored.problem} />
      <div className="panel editor">
        <Canvas draft={draft} />
        <Inspector draft={draft} />
      </div>
    </Page>
  );
}
