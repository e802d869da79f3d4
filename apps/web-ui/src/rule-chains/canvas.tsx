import { Button, useComputedColorScheme } from '@mantine/core';
import { Background, Panel, ReactFlow, useReactFlow, type XYPosition } from '@xyflow/react';
import { Maximize, Plus, ZoomIn, ZoomOut } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { useUser } from '../shell/user.js';
import { IconButton } from '../ui/index.js';
import { definitionOf, type NodeType, useTypeOf } from './catalogue.js';
import {
  type GraphNode,
  INPUT,
  type Link,
  nameOf,
  NODE_SIZE,
  ruleOf,
  selecting,
  withLink,
  withNode,
  without,
} from './graph.js';
import { isCovered } from '../ui/is-covered.js';
import { DRAGGED_TYPE, Palette } from './palette.js';
import { EDGE_TYPES, NODE_TYPES } from './shapes.js';
import type { ChainDraft } from './use-chain.js';

const FIT = { maxZoom: 1, padding: 32 };
const MARGIN_PX = 32;
const NEXT_COLUMN = 280;

export function Canvas({ draft: { graph, edit, adjust } }: { draft: ChainDraft }): ReactNode {
  const { canManage } = useUser();
  const flow = useReactFlow<GraphNode, Link>();
  const typeOf = useTypeOf();
  const frame = useRef<HTMLDivElement>(null);
  const [isPaletteOpen, setPaletteOpen] = useState(false);
  const byId = new Map(graph.nodes.map((node) => [node.id, node]));
  const labelsFrom = (id: string): readonly string[] =>
    definitionOf(typeOf(byId.get(id)?.data.rule))?.relationTypes ?? [];
  const [selected, ...alsoSelected] = graph.nodes.filter((node) => node.selected);

  const add = (type: NodeType, at: XYPosition, after?: string): void => {
    setPaletteOpen(false);
    edit((before) => {
      const added = withNode(before, ruleOf(type), at);
      const source = after ?? (before.nodes.length === 1 ? INPUT : undefined);
      return source && definitionOf(type)?.inEnabled
        ? withLink(added, source, added.nodes.at(-1)?.id ?? '', labelsFrom(source))
        : added;
    });
  };
  const centredAt = (point: XYPosition): XYPosition => {
    const { x, y } = flow.screenToFlowPosition(point);
    return { x: x - NODE_SIZE.width / 2, y: y - NODE_SIZE.height / 2 };
  };
  /** A chosen node follows the selected one, so that a chain can be built without a pointer. */
  const choose = (type: NodeType): void => {
    const last = graph.nodes.length === 1 ? graph.nodes[0] : selected;
    const hasOutput = last?.id === INPUT || definitionOf(typeOf(last?.data.rule))?.outEnabled;
    const { x = 0, y = 0, width = 0, height = 0 } = frame.current?.getBoundingClientRect() ?? {};
    if (last && hasOutput)
      add(
        type,
        { x: last.position.x + (last.id === INPUT ? 160 : NEXT_COLUMN), y: last.position.y },
        last.id,
      );
    else add(type, centredAt({ x: x + width / 2, y: y + height / 2 }));
  };

  // The inspector takes a part of the canvas, and must not hide the node that it shows.
  const reveal = useEffectEvent(() => {
    if (!selected || selected.dragging || alsoSelected.length > 0 || !frame.current) return;
    const [box, view] = [frame.current.getBoundingClientRect(), flow.getViewport()];
    const shift = (start: number, size: number, room: number): number =>
      Math.max(MARGIN_PX - start, Math.min(room - MARGIN_PX - start - size * view.zoom, 0));
    const x = view.x + shift(selected.position.x * view.zoom + view.x, NODE_SIZE.width, box.width);
    const y =
      view.y + shift(selected.position.y * view.zoom + view.y, NODE_SIZE.height, box.height);
    if (x !== view.x || y !== view.y) void flow.setViewport({ ...view, x, y });
  });
  useEffect(() => reveal(), [selected?.id]);

  return (
    <>
      {canManage && (
        <Palette isOpen={isPaletteOpen} close={() => setPaletteOpen(false)} onChoose={choose} />
      )}
      <div
        ref={frame}
        className="canvas"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault();
          const type = typeOf({ type: event.dataTransfer.getData(DRAGGED_TYPE) });
          if (type) add(type, centredAt({ x: event.clientX, y: event.clientY }));
        }}
      >
        <ReactFlow<GraphNode, Link>
          nodes={graph.nodes}
          edges={graph.links.map((link) => ({
            ...link,
            ariaLabel: `Link from ${nameOf(byId.get(link.source))} to ${nameOf(byId.get(link.target))}`,
          }))}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          onNodesChange={(changes) =>
            adjust((now) => ({ ...now, nodes: changes.applyTo(now.nodes) }))
          }
          onEdgesChange={(changes) =>
            adjust((now) => ({ ...now, links: changes.applyTo(now.links) }))
          }
          onNodeDragStart={() => edit((now) => now)}
          onBeforeDelete={({ nodes, edges }) => {
            if (nodes.length + edges.length > 0 && !isCovered())
              edit((now) =>
                without(
                  now,
                  [...nodes, ...edges].map(({ id }) => id),
                ),
              );
            return Promise.resolve(false);
          }}
          onConnect={({ source, target }) => {
            edit((now) => withLink(now, source, target, labelsFrom(source)));
            const isObvious = source === INPUT || labelsFrom(source).length === 2;
            if (!isObvious) adjust((now) => selecting(now, `${source} ${target}`));
          }}
          nodesDraggable={canManage}
          nodesConnectable={canManage}
          selectNodesOnDrag={false}
          elevateEdgesOnSelect={false}
          deleteKeyCode={canManage ? ['Delete', 'Backspace'] : null}
          connectionRadius={48}
          snapToGrid
          snapGrid={[10, 10]}
          minZoom={0.15}
          fitView
          fitViewOptions={FIT}
          forceColorMode={useComputedColorScheme('light')}
        >
          <Background gap={20} size={1.2} />
          {canManage && (
            <Panel position="top-left" className="palette-button">
              <Button
                variant="default"
                leftSection={<Plus size={16} />}
                onClick={() => setPaletteOpen(true)}
              >
                Add node
              </Button>
            </Panel>
          )}
          <Panel position="bottom-left" className="canvas-controls">
            <IconButton icon={ZoomIn} label="Zoom in" onClick={() => void flow.zoomIn()} />
            <IconButton icon={ZoomOut} label="Zoom out" onClick={() => void flow.zoomOut()} />
            <IconButton
              icon={Maximize}
              label="Show the whole chain"
              onClick={() => void flow.fitView(FIT)}
            />
          </Panel>
          {graph.nodes.length === 1 && (
            <Panel position="top-center" className="canvas-hint">
              Drag a node here from the palette, or click one to add it.
            </Panel>
          )}
        </ReactFlow>
      </div>
    </>
  );
}
