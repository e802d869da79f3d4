import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { MousePointerClick } from 'lucide-react';
import type { ReactNode } from 'react';
import { announce, announceError } from '../../api/queries.js';
import { Row, TextField } from '../../forms/index.js';
import { useUser } from '../../shell/user.js';
import { cssColor } from '../../ui/colors.js';
import { send } from '../data/commands.js';
import { useFirstEntity } from '../data/selection.js';
import { CommandFields } from '../parts/control-fields.js';
import { ColorField, orNone } from '../parts/fields.js';
import { useView } from '../view/view.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

const MAX_SHOWN_REPLY = 300;

export const button: Kind<'button'> = {
  label: 'Button',
  icon: MousePointerClick,
  group: 'Controls',
  size: { w: 3, h: 1 },
  defaults: { hidesTitle: true },
  entities: 'optional',
  keys: 'none',
  takesClicks: true,
  isFlush: true,
  Form,
  View,
};

function Form({ form }: FormProps<'button'>): ReactNode {
  return (
    <>
      <Row>
        <TextField label="Label" required of={orNone(form.at('label'))} />
        <ColorField of={orNone(form.at('color'))} />
      </Row>
      <CommandFields of={form.as()} gets="{}" isOptional />
    </>
  );
}

function View({ widget }: ViewProps<'button'>): ReactNode {
  const { canOperate } = useUser();
  const { run } = useView();
  const target = useFirstEntity(widget);
  const sends = Boolean(widget.method ?? widget.target);
  const action = widget.actions?.find(({ on }) => on === 'click');
  const press = useMutation({
    async mutationFn() {
      if (sends) {
        if (!target) throw new Error('The button’s device or asset was not found.');
        const reply = await send(target.entity, widget, {});
        const isAnswer = reply !== '' && !widget.persistent;
        announce(
          isAnswer ? `Reply: ${reply.slice(0, MAX_SHOWN_REPLY)}` : `Sent to ${target.label}`,
        );
      }
      if (action) run(action, target?.entity);
    },
    onError: announceError,
  });
  return (
    <Button
      className="widget-button"
      color={cssColor(widget.color)}
      autoContrast
      loading={press.isPending}
      disabled={sends ? !canOperate : !action}
      onClick={() => press.mutate()}
    >
      {widget.label || widget.title || 'Send'}
    </Button>
  );
}
