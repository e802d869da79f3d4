import { type ReactNode, useEffect, useState } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { api } from '../api/client.js';
import { announce } from '../api/queries.js';
import { storeTokens } from '../api/session.js';
import { navigate } from '../shell/leave-guard.js';
import { deferred } from '../ui/deferred.js';
import { Loading } from '../ui/states.js';
import { useUrlState } from '../ui/url-state.js';
import { BackToLogin, Card } from './card.js';
import { Login } from './login.js';
import { type Step, stepAfter } from './login-steps.js';
import { ChoosePassword, Forgot } from './password-forms.js';

const SecondStep = deferred(() => import('./second-step.js'));

/** Where the server sends the browser after a provider. A cookie holds the outcome, and is good once. */
const SIGNED_ON = '/login/signedOn';

export default function LoginPages(): ReactNode {
  const [path] = useLocation();
  return <Steps key={path} path={path} />;
}

/** The paths of the forms and of the notices are those to which the server's links redirect. */
function Steps({ path }: { path: string }): ReactNode {
  const [params] = useUrlState();
  const [step, setStep] = useState<Step>();
  useEffect(() => {
    if (path !== SIGNED_ON) return;
    stepAfter(api.post('/api/noauth/oauth2/login', {})).then(setStep, (error: unknown) =>
      setStep({ name: 'login', problem: (error as Error).message }),
    );
  }, [path]);

  const restart = (problem?: string): void => setStep({ name: 'login', problem });
  const logIn = (username: string, password: string): Promise<void> =>
    stepAfter(api.post('/api/auth/login', {}, { username, password })).then(setStep);
  const activate = async (password: string): Promise<void> => {
    const activateToken = params.get('activateToken') ?? '';
    setStep(await stepAfter(api.post('/api/noauth/activate', {}, { activateToken, password })));
  };
  const reset = async (resetToken: string, password: string): Promise<void> => {
    await api.post('/api/noauth/resetPassword', {}, { resetToken, password });
    storeTokens(null);
    announce('Your password is set. Log in with it.');
  };

  switch (step?.name) {
    case 'done':
      return null;
    case 'login':
      return <Login logIn={logIn} problem={step.problem} required={step.providers} />;
    case 'second factor':
      return <SecondStep half={step.half} restart={restart} />;
    case 'new password':
      return (
        <ChoosePassword
          lead={step.reason}
          back={() => restart()}
          save={(password) => reset(step.resetToken, password).then(() => restart())}
        />
      );
    case undefined:
  }
  return (
    <Switch>
      <Route path={SIGNED_ON}>
        <Card title="Signing you in">
          <Loading rows={2} />
        </Card>
      </Route>
      <Route path="/login/forgot">
        <Forgot />
      </Route>
      <Route path="/login/createPassword">
        <ChoosePassword title="Activate your account" verb="Activate" save={activate} />
      </Route>
      <Route path="/login/resetPassword">
        <ChoosePassword
          save={(password) =>
            reset(params.get('resetToken') ?? '', password).then(() =>
              navigate('/', { replace: true }),
            )
          }
        />
      </Route>
      <Route path="/activationLinkExpired">
        <Card
          title="This link has expired"
          lead="Ask your administrator for a new activation link."
          footer={<BackToLogin />}
        />
      </Route>
      <Route path="/login/activationLinkUsed">
        <Card
          title="This link no longer works"
          lead="It was used already, or a newer link replaced it. If you have chosen a password, log in with it. If not, ask your administrator for a new activation link."
          footer={<BackToLogin />}
        />
      </Route>
      <Route path="/login/resetLinkUsed">
        <Forgot
          title="This link no longer works"
          lead="It was used already, or a newer link replaced it. We can mail you another."
        />
      </Route>
      <Route path="/passwordResetLinkExpired">
        <Forgot title="This link has expired" />
      </Route>
      <Route>
        <Login logIn={logIn} />
      </Route>
    </Switch>
  );
}
