import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import {
  type Binding,
  byId,
  ChoiceField,
  EntityField,
  LongTextField,
  Row,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import type { ActionButton } from '../../inbox/action-link.js';
import { useUser } from '../../shell/user.js';
import type { Method, NotificationType } from '../vocabulary.js';
import type { Messages } from './messages.js';
import { ALARM_WEBHOOKS } from './webhook-presets.js';
import { OF_DIGESTS } from './wording.js';

type Message<Of extends Method> = NonNullable<Messages[Of]>;

const BODY_NOTES: Partial<Record<Method, string>> = {
  WEB: 'Plain text, up to 250 characters.',
  EMAIL: 'HTML. The mail about an alarm also gets a link that acknowledges it.',
  SMS: 'Up to 320 characters. It goes to the phone number in the user’s profile.',
  SLACK: 'In Slack’s markup.',
  MICROSOFT_TEAMS: 'Markdown.',
};

export function MessageFields({
  method,
  type,
  of: messages,
}: {
  method: Method;
  type: NotificationType;
  of: Binding<Messages>;
}): ReactNode {
  const of = messages.at(method);
  if (method === 'WEBHOOK') return <WebhookFields type={type} of={of.as()} />;
  const web = of.as<Message<'WEB'>>();
  const teams = of.as<Message<'MICROSOFT_TEAMS'>>();
  return (
    <>
      {method !== 'SMS' && method !== 'SLACK' && (
        <TextField label="Subject" required={method !== 'MICROSOFT_TEAMS'} of={web.at('subject')} />
      )}
      <LongTextField
        label="Message"
        required
        code={method === 'EMAIL'}
        description={BODY_NOTES[method]}
        of={of.at('body')}
      />
      {method === 'WEB' && (
        <ButtonFields of={web.at('additionalConfig').at('actionButtonConfig').as()} />
      )}
      {method === 'MICROSOFT_TEAMS' && (
        <>
          <TextField label="Colour" placeholder="#d92d20" of={teams.at('themeColor')} />
          <ButtonFields of={teams.at('button').as()} />
        </>
      )}
    </>
  );
}

function ButtonFields({ of }: { of: Binding<ActionButton | null | undefined> }): ReactNode {
  const { isTenantAdmin } = useUser();
  const linkType = of.at('linkType').or('LINK');
  return (
    <>
      <SwitchField label="With a button" of={of.at('enabled')} />
      {of.value?.enabled && (
        <Row>
          <TextField label="Button text" placeholder="Open" of={of.at('text')} />
          {isTenantAdmin && (
            <ChoiceField
              label="Opens"
              choices={{ LINK: 'A link', DASHBOARD: 'A dashboard' }}
              of={linkType}
            />
          )}
          {linkType.value === 'DASHBOARD' ? (
            <>
              <EntityField label="Dashboard" type="DASHBOARD" of={byId(of.at('dashboardId'))} />
              <TextField
                label="Its state’s id"
                placeholder="The first"
                of={of.at('dashboardState')}
              />
              <SwitchField
                label="With the notification’s entity"
                of={of.at('setEntityIdInState')}
              />
            </>
          ) : (
            <TextField
              label="Link"
              required
              placeholder="/alarms or https://…"
              of={of.at('link')}
            />
          )}
        </Row>
      )}
    </>
  );
}

function WebhookFields({
  type,
  of,
}: {
  type: NotificationType;
  of: Binding<Message<'WEBHOOK'>>;
}): ReactNode {
  return (
    <>
      {type === 'ALARM' && (
        <Group gap="xs">
          <span className="faint">Fill in for</span>
          {Object.values(ALARM_WEBHOOKS).map(({ label, bodies }) => (
            <Button key={label} variant="default" size="xs" onClick={() => of.patch(bodies)}>
              {label}
            </Button>
          ))}
        </Group>
      )}
      <LongTextField
        label="Body"
        required
        code
        description="JSON, with each parameter inside a string. ${targetToken} is the recipient’s token."
        of={of.at('body')}
      />
      {(type === 'ALARM' || of.value.clearedBody) && (
        <LongTextField
          label="Body when the alarm clears"
          code
          description="Left empty, nothing is sent then."
          of={of.at('clearedBody')}
        />
      )}
      {type !== 'GENERAL' && (
        <LongTextField
          label="Body of a digest"
          code
          description={`Its parameters are ${OF_DIGESTS.join(', ')} and targetToken. Left empty, each message of a storm is sent.`}
          of={of.at('digestBody')}
        />
      )}
    </>
  );
}
