import { Button, Text, TextInput } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';
import { useChange } from '../api/queries.js';
import { type Bound, useBinding } from '../forms/binding.js';
import { ChoiceField } from '../forms/fields.js';
import { Form } from '../forms/form.js';
import { Problem } from '../ui/states.js';
import { type FactorType, namesOf } from './factors.js';

export interface FactorChoice {
  type: FactorType;
  default: boolean;
  contact: string | null;
  minVerificationCodeSendPeriod?: number;
}

interface Props {
  choices: readonly FactorChoice[];
  send: (type: FactorType) => Promise<unknown>;
  check: (code: { providerType: FactorType; verificationCode: string }) => Promise<unknown>;
  buttons: (isPending: boolean) => ReactNode;
}

const HINTS: Partial<Record<FactorType, string>> = {
  TOTP: 'Your authenticator app shows it.',
  BACKUP_CODE: 'Each backup code works once.',
};

/** Asks for a code of one of the user's factors. */
export function CodeForm({ choices, send, check, buttons }: Props): ReactNode {
  const [chosen, choose] = useState<FactorType>();
  const code = useBinding('');
  const factor =
    choices.find((each) => (chosen ? each.type === chosen : each.default)) ?? choices[0];
  if (factor === undefined) return <Problem error="This account no longer has a second factor." />;
  const { type } = factor;
  const switchTo = (other: FactorType): void => {
    choose(other);
    code.set('');
  };
  return (
    <Form
      submit={() => check({ providerType: type, verificationCode: code.value })}
      buttons={buttons}
    >
      {choices.length > 1 && (
        <ChoiceField
          label="Method"
          choices={namesOf(choices.map((each) => each.type))}
          of={{ value: type, set: switchTo }}
        />
      )}
      {/* Each stays mounted, so that its wait goes on while another is chosen. */}
      {choices.map(
        (each) =>
          each.contact !== null && (
            <SendCode
              key={each.type}
              hidden={each !== factor}
              contact={each.contact}
              periodSec={each.minVerificationCodeSendPeriod}
              send={() => send(each.type)}
            />
          ),
      )}
      <CodeField
        key={type}
        first
        of={code}
        description={HINTS[type]}
        hasLetters={type === 'BACKUP_CODE'}
      />
    </Form>
  );
}

export function CodeField({
  of,
  description,
  hasLetters,
  first,
}: {
  of: Bound<string>;
  description?: string | undefined;
  hasLetters?: boolean;
  first?: boolean;
}): ReactNode {
  return (
    <TextInput
      label="Code"
      required
      description={description}
      autoFocus={first}
      data-autofocus={first}
      autoComplete="one-time-code"
      autoCapitalize="off"
      spellCheck={false}
      inputMode={hasLetters ? 'text' : 'numeric'}
      classNames={{ input: 'mono' }}
      value={of.value ?? ''}
      onChange={({ target }) => of.set(target.value)}
    />
  );
}

/** Without `periodSec`, it is the server that refuses a code too soon after the last. */
export function SendCode({
  contact,
  periodSec = 0,
  send,
  hidden,
}: {
  contact: string;
  periodSec?: number | undefined;
  send: () => Promise<unknown>;
  hidden?: boolean;
}): ReactNode {
  const [sent, setSent] = useState<{ to: string; againAt: number }>();
  const wait = useSecondsUntil(sent?.againAt ?? 0);
  const sending = useChange(async () => {
    await send();
    setSent({ to: contact, againAt: Date.now() + periodSec * 1000 });
  });
  if (hidden) return null;
  return (
    <>
      <Text size="sm" role="status" className="wrap">
        {sent ? `A code is on its way to ${sent.to}.` : contact && `The code goes to ${contact}.`}
      </Text>
      <Button
        variant="default"
        disabled={wait > 0 || contact === ''}
        loading={sending.isPending}
        onClick={() => sending.mutate()}
      >
        {sent ? `Send again${wait > 0 ? ` in ${wait} s` : ''}` : 'Send a code'}
      </Button>
      <Problem error={sending.error} />
    </>
  );
}

/** By the clock, since a phone stops the page's timers while the user reads the message. */
function useSecondsUntil(time: number): number {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const update = (): void => setSeconds(Math.max(Math.ceil((time - Date.now()) / 1000), 0));
    update();
    const timer = setInterval(update, 500);
    return () => clearInterval(timer);
  }, [time]);
  return seconds;
}
