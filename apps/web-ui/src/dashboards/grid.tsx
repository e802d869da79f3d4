import { Title } from '@mantine/core';
import { Copy, GripVertical, Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import GridLayout, { type Layout, useContainerWidth, verticalCompactor } from 'react-grid-layout';
import 'react-grid-layout/css/styles.css';
import { ErrorBoundary } from '../shell/error-boundary.js';
import { IconButton, openDialog, randomText } from '../ui/index.js';
import './dashboard.css';
import { WidgetDialog } from './widget-dialog.js';
import { COLUMNS, freePlace, titleOf, type Widget } from './widget-model.js';
import { WidgetBody } from './widgets.js';

const ROW_PX = 56;
const GAP_PX = 16;
/** Below this width, widgets stand in one column. */
const NARROW_PX = 640;

interface Props {
  widgets: Widget[];
  /** Given while the dashboard is edited. */
  onChange?: (widgets: Widget[]) => void;
}

const layoutOf = (widgets: Widget[]): Layout =>
  widgets.map(({ id, place }) => ({ i: id, ...place, minW: 2, minH: 2 }));

function placed(widgets: Widget[], layout: Layout): Widget[] {
  return widgets.map((widget) => {
    const { x, y, w, h } = layout.find(({ i }) => i === widget.id) ?? widget.place;
    return { ...widget, place: { x, y, w, h } };
  });
}

export function Grid({ widgets, onChange }: Props): ReactNode {
  const { width, containerRef, mounted } = useContainerWidth({ measureBeforeMount: true });
  const settle =
    onChange &&
    ((changed: Widget[]) =>
      onChange(placed(changed, verticalCompactor.compact(layoutOf(changed), COLUMNS))));
  const moved = (layout: Layout): void => settle?.(placed(widgets, layout));
  const isNarrow = width < NARROW_PX;
  const cards = widgets
    .toSorted((a, b) => a.place.y - b.place.y || a.place.x - b.place.x)
    .map((widget) => (
      <div
        key={widget.id}
        style={isNarrow ? { height: widget.place.h * (ROW_PX + GAP_PX) - GAP_PX } : undefined}
      >
        <Card widget={widget} widgets={widgets} onChange={settle} />
      </div>
    ));
  return (
    <div ref={containerRef} className="dashboard" data-editing={onChange && true}>
      {mounted && isNarrow && cards}
      {mounted && !isNarrow && (
        <GridLayout
          width={width}
          layout={layoutOf(widgets)}
          gridConfig={{
            cols: COLUMNS,
            rowHeight: ROW_PX,
            margin: [GAP_PX, GAP_PX],
            containerPadding: [0, 0],
          }}
          dragConfig={{ enabled: Boolean(onChange), cancel: 'button' }}
          resizeConfig={{ enabled: Boolean(onChange) }}
          onDragStop={moved}
          onResizeStop={moved}
        >
          {cards}
        </GridLayout>
      )}
    </div>
  );
}

function Card({ widget, widgets, onChange }: Props & { widget: Widget }): ReactNode {
  const title = titleOf(widget);
  const others = widgets.filter((each) => each !== widget);
  return (
    <section className="panel widget" aria-label={title} data-type={widget.type}>
      <header>
        {onChange && <GripVertical size={15} className="faint" />}
        <Title order={2} title={title}>
          {title}
        </Title>
        {onChange && (
          <>
            {/* It comes first, so that it wins a place that another widget has. */}
            <IconButton
              icon={Pencil}
              label="Edit widget"
              disabled={Boolean(widget.malformed)}
              onClick={() =>
                openDialog(
                  <WidgetDialog
                    widget={widget}
                    onSave={(changed) => onChange([changed, ...others])}
                  />,
                )
              }
            />
            <IconButton
              icon={Copy}
              label="Duplicate widget"
              disabled={Boolean(widget.malformed)}
              onClick={() =>
                onChange([
                  ...widgets,
                  { ...widget, id: randomText(8), place: freePlace(widgets, widget.place) },
                ])
              }
            />
            <IconButton icon={Trash2} label="Remove widget" onClick={() => onChange(others)} />
          </>
        )}
      </header>
      <div className="widget-body" inert={Boolean(onChange)}>
        <ErrorBoundary key={JSON.stringify({ ...widget, place: null })}>
          <WidgetBody widget={widget} />
        </ErrorBoundary>
      </div>
    </section>
  );
}
