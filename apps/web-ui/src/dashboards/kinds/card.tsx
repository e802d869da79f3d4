import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { ChoiceField, LongTextField } from '../../forms/index.js';
import { Loaded } from '../../ui/index.js';
import { dataOf, filled } from '../data/rows.js';
import { useRows } from '../data/use-rows.js';
import { RichText } from '../html/rich-text.js';
import { FunctionField, orNone } from '../parts/fields.js';
import { useFunctions } from '../sandbox/functions.js';
import { useView } from '../view/view.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

/** A function may go over a whole fleet. */
const MAX_ENTITIES = 10_000;

export const card: Kind<'card'> = {
  label: 'Markdown or HTML',
  icon: FileText,
  group: 'Text',
  size: { w: 4, h: 3 },
  entities: 'optional',
  keys: 'many',
  isFlush: true,
  Form,
  View,
};

function Form({ form }: FormProps<'card'>): ReactNode {
  return (
    <>
      <ChoiceField
        label="Written in"
        choices={{ markdown: 'Markdown', html: 'HTML' }}
        of={form.at('markup').or('markdown')}
      />
      <LongTextField
        label="Text"
        description="${key} is a key’s value, ${key:1} has one decimal, and ${entityName} is the entity’s name."
        code
        of={orNone(form.at('text'))}
      />
      <FunctionField
        label="Text"
        parameters="(data) gets a list of the entities, and returns the text"
        of={form.at('function')}
      />
      <LongTextField label="CSS" code of={orNone(form.at('css'))} />
    </>
  );
}

function View({ widget }: ViewProps<'card'>): ReactNode {
  const [functions, { run }] = [useFunctions(), useView()];
  return (
    <Loaded from={useRows(widget, { pageSize: widget.function ? MAX_ENTITIES : 1 })}>
      {({ rows }) => {
        const made =
          widget.function && functions.once('text', widget.function, { data: rows.map(dataOf) });
        const template = widget.function
          ? typeof made === 'string'
            ? made
            : ''
          : (widget.text ?? '');
        const firsts = rows.filter((row, index) => row.source !== rows[index - 1]?.source);
        const onElement = (names: string[]): boolean => {
          const action = widget.actions?.find(
            ({ on, label }) => on === 'element' && names.includes(label),
          );
          if (action) run(action, rows[0]?.entity);
          return action !== undefined;
        };
        return (
          <div
            className="widget-card"
            data-markup={widget.markup}
            data-acts={widget.actions?.some(({ on }) => on === 'element') || undefined}
          >
            <RichText
              text={filled(
                template,
                rows[0],
                firsts.flatMap(({ cells }) => cells),
              )}
              markup={widget.markup ?? 'markdown'}
              css={widget.css}
              shrinks={widget.markup === 'html'}
              onElement={onElement}
            />
          </div>
        );
      }}
    </Loaded>
  );
}
