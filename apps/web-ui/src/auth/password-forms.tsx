import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import { useBinding } from '../forms/binding.js';
import { TextField } from '../forms/fields.js';
import { Form } from '../forms/form.js';
import { BackToLogin, Card, focusFirstInput, submitButton } from './card.js';
import { confirmed, NewPasswordFields, NO_PASSWORD } from './new-password.js';

export function Forgot({
  title = 'Reset your password',
  lead = 'We will mail you a link to choose a new password.',
}: {
  title?: string;
  lead?: string;
}): ReactNode {
  const email = useBinding('');
  const [isSent, setSent] = useState(false);
  if (isSent) {
    const sent = `If ${email.value} has an account, a link is on its way. If none arrives, your administrator can give you one.`;
    return <Card title="Check your mail" lead={sent} footer={<BackToLogin />} />;
  }
  const send = (): Promise<void> =>
    api
      .post('/api/noauth/resetPasswordByEmail', {}, { email: email.value })
      .then(() => setSent(true));
  return (
    <Card title={title} lead={lead} footer={<BackToLogin />}>
      <div ref={focusFirstInput}>
        <Form submit={send} buttons={submitButton('Send link')}>
          <TextField label="Email" type="email" autoComplete="username" required of={email} />
        </Form>
      </div>
    </Card>
  );
}

export function ChoosePassword({
  title = 'Choose a new password',
  verb = 'Set password',
  lead,
  save,
  back,
}: {
  title?: string;
  verb?: string;
  lead?: string;
  save: (password: string) => Promise<void>;
  back?: () => void;
}): ReactNode {
  const form = useBinding(NO_PASSWORD);
  return (
    <Card title={title} lead={lead} footer={<BackToLogin onClick={back} />}>
      <div ref={focusFirstInput}>
        <Form submit={() => save(confirmed(form.value))} buttons={submitButton(verb)}>
          <NewPasswordFields of={form} />
        </Form>
      </div>
    </Card>
  );
}
