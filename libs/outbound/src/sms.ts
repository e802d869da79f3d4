import type { Settings } from '@thornbill/runtime';
import { z } from 'zod';
import { awsAccount, awsRequest } from './aws.js';
import { basicAuthorization, type HttpClient, type HttpRequest } from './http-client.js';

const MAX_LENGTH = 1600;
/** Of a text beyond the GSM alphabet. */
const SEGMENT_LENGTH = 70;
const FORM = { 'content-type': 'application/x-www-form-urlencoded; charset=utf-8' };

const twilio = z.object({
  type: z.literal('TWILIO'),
  accountSid: z.string().regex(/^\w+$/),
  accountToken: z.string().min(1).meta({ format: 'password' }),
  numberFrom: z.string().trim().min(1),
});
const sns = z.object({ type: z.literal('AWS_SNS'), ...awsAccount.shape });

export const smsProvider = z.discriminatedUnion('type', [twilio, sns], {
  error: 'The SMS provider must be TWILIO or AWS_SNS',
});

export interface Sms {
  /** In E.164 form. */
  readonly to: string;
  readonly text: string;
}

type Endpoints = Pick<Settings, 'THORNBILL_TWILIO_URL' | 'AWS_ENDPOINT_URL_SNS'>;

/** Cuts the text at the providers' limit. Gives the number of segments, which is what they charge for. */
export async function sendSms(
  http: HttpClient,
  endpoints: Endpoints,
  provider: z.output<typeof smsProvider>,
  { to, text: whole }: Sms,
): Promise<number> {
  const sms = { to, text: whole.slice(0, MAX_LENGTH) };
  const { isSuccess, status, text } = await http.request(
    provider.type === 'TWILIO'
      ? twilioRequest(endpoints, provider, sms)
      : await snsRequest(endpoints, provider, sms),
  );
  if (!isSuccess) throw new Error(`The SMS provider answered ${status}: ${text.slice(0, 500)}`);
  const reported = /"num_segments"\s*:\s*"(\d+)"/.exec(text)?.[1];
  return Number(reported) || Math.ceil(sms.text.length / SEGMENT_LENGTH);
}

function twilioRequest(
  { THORNBILL_TWILIO_URL: origin }: Endpoints,
  { accountSid, accountToken, numberFrom }: z.output<typeof twilio>,
  { to, text }: Sms,
): HttpRequest {
  const sender = numberFrom.startsWith('MG') ? 'MessagingServiceSid' : 'From';
  return {
    url: new URL(`/2010-04-01/Accounts/${accountSid}/Messages.json`, origin),
    method: 'POST',
    headers: { ...FORM, authorization: basicAuthorization(accountSid, accountToken) },
    body: new URLSearchParams({ To: to, [sender]: numberFrom, Body: text }).toString(),
  };
}

function snsRequest(
  { AWS_ENDPOINT_URL_SNS: endpoint }: Endpoints,
  account: z.output<typeof sns>,
  { to, text }: Sms,
): Promise<HttpRequest> {
  const form = new URLSearchParams({
    Action: 'Publish',
    Version: '2010-03-31',
    PhoneNumber: to,
    Message: text,
    'MessageAttributes.entry.1.Name': 'AWS.SNS.SMS.SMSType',
    'MessageAttributes.entry.1.Value.DataType': 'String',
    'MessageAttributes.entry.1.Value.StringValue': 'Transactional',
  });
  const url = new URL(endpoint ?? `https://sns.${account.region}.amazonaws.com`);
  return awsRequest(account, 'sns', url, { headers: FORM, body: form.toString() });
}
