import { List } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Blank } from '../../ui/index.js';
import { exportLatest } from '../data/export.js';
import { labelOf } from '../data/keys.js';
import { shownCells, textWithUnit } from '../data/rows.js';
import { useRows } from '../data/use-rows.js';
import { RichText } from '../html/rich-text.js';
import { cutNoteOf, Found } from '../parts/found.js';
import type { Kind, ViewProps } from './kind.js';

const MAX_ENTITIES = 50;

export const valueList: Kind<'value-list'> = {
  label: 'List of values',
  icon: List,
  group: 'Values',
  size: { w: 3, h: 4 },
  entities: 'many',
  keys: 'many',
  exportCsv: exportLatest,
  View,
};

function View({ widget }: ViewProps<'value-list'>): ReactNode {
  return (
    <Found from={useRows(widget, { pageSize: MAX_ENTITIES })}>
      {(found) => (
        <>
          {found.rows.map((row) => (
            <Fragment key={row.id}>
              {found.rows.length > 1 && <h3>{row.label}</h3>}
              <dl className="value-list">
                {shownCells(row).map((cell, index) => (
                  <div key={index}>
                    <dt>{labelOf(cell.key, row)}</dt>
                    <dd>
                      {cell.html ? (
                        <RichText text={cell.html} />
                      ) : (
                        (textWithUnit(cell) ?? <Blank />)
                      )}
                    </dd>
                  </div>
                ))}
              </dl>
            </Fragment>
          ))}
          <span className="subline">{cutNoteOf(found)}</span>
        </>
      )}
    </Found>
  );
}
