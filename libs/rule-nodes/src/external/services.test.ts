// Nodes for hosted services, against mocks of their documented requests and answers, and a real SMTP server.
import { httpEndpoint } from '@thornbill/runtime/testing/servers';
import { SMTPServer } from 'smtp-server';
import { externalNode, stopExternalNodes } from '../testing/external-nodes.js';
import { message } from '../testing/test-node.js';

const AWS = { accessKeyId: 'AKID', secretAccessKey: 'secret', region: 'eu-west-1' };
const signedFor = (service) =>
  expect.stringMatching(
    new RegExp(
      `^AWS4-HMAC-SHA256 Credential=AKID/\\d{8}/eu-west-1/${service}/aws4_request, SignedHeaders=.*host.*, Signature=[0-9a-f]{64}$`,
    ),
  );
const failed = (cause) => ({
  label: 'Failure',
  metadata: { error: expect.stringContaining(cause) },
});
const formOf = ({ body }) => Object.fromEntries(new URLSearchParams(body));

let service, answer;
beforeEach(async () => {
  service = await httpEndpoint(() => answer);
});
afterEach(async () => {
  await stopExternalNodes();
  await service.close();
});

describe('aws sqs', () => {
  const start = (fields) =>
    externalNode('aws.sqs.TbSqsNode', {
      ...AWS,
      queueUrlPattern: `${service.url}/1/\${queue}`,
      ...fields,
    });

  test('signs a SendMessage, and adds what it answers', async () => {
    const node = await start({ delaySeconds: 5, messageAttributes: { from: '${queue}' } });
    answer = [200, { MessageId: 'm', MD5OfMessageBody: 'b' }, { 'x-amzn-RequestId': 'r' }];
    expect(await node.send({ n: 1 }, { queue: 'q' })).toMatchObject({
      label: 'Success',
      metadata: { messageId: 'm', messageBodyMd5: 'b', requestId: 'r' },
    });
    const [{ url, headers, body }] = service.requests;
    expect([url, headers]).toMatchObject([
      '/',
      { 'x-amz-target': 'AmazonSQS.SendMessage', authorization: signedFor('sqs') },
    ]);
    expect(JSON.parse(body)).toEqual({
      QueueUrl: `${service.url}/1/q`,
      MessageBody: '{"n":1}',
      DelaySeconds: 5,
      MessageAttributes: { from: { DataType: 'String', StringValue: 'q' } },
    });
    answer = [400, { __type: 'com.amazonaws.sqs#QueueDoesNotExist' }];
    expect(await node.send({}, { queue: 'none' })).toMatchObject(failed('QueueDoesNotExist'));
  });

  test('lets a FIFO queue recognise a replay, and nothing else', async () => {
    const node = await start({ queueType: 'FIFO' });
    answer = [200, { SequenceNumber: '7' }];
    const input = message({ n: 1 }, { metadata: { queue: 'q.fifo' } });
    for (const each of [input, input, { ...input, data: '{"n":2}' }])
      expect((await node.run(each)).metadata.sequenceNumber).toBe('7');
    const [first, replay, other] = service.requests.map(({ body }) => JSON.parse(body));
    expect(first.MessageGroupId).toBe(input.originator.id);
    expect(replay).toEqual(first);
    expect(other.MessageDeduplicationId).not.toBe(first.MessageDeduplicationId);
  });
});

test("slack gets a device's text as text, and its refusal is a failure", async () => {
  const settings = {
    useSystemSettings: false,
    botToken: 'xoxb-1',
    conversation: { id: 'C1' },
    messageTemplate: '<!here> $[t]',
  };
  const node = await externalNode('notification.TbSlackNode', settings, {
    THORNBILL_SLACK_URL: service.url,
  });
  answer = [200, { ok: true }];
  expect((await node.send({ t: '<!channel>' })).label).toBe('Success');
  expect(service.requests).toMatchObject([
    {
      url: '/api/chat.postMessage',
      headers: { authorization: 'Bearer xoxb-1' },
      body: '{"channel":"C1","text":"<!here> &lt;!channel&gt;"}',
    },
  ]);
  answer = [200, { ok: false, error: 'channel_not_found' }];
  expect(await node.send()).toMatchObject(failed('channel_not_found'));
});

describe('send sms', () => {
  const start = (smsProviderConfiguration) =>
    externalNode(
      'sms.TbSendSmsNode',
      { useSystemSmsSettings: false, smsMessageTemplate: '$[t]', smsProviderConfiguration },
      { THORNBILL_TWILIO_URL: service.url, AWS_ENDPOINT_URL_SNS: service.url },
    );

  test('through Twilio, goes to each number, or to none if one is bad', async () => {
    const node = await start({
      type: 'TWILIO',
      accountSid: 'AC1',
      accountToken: 't',
      numberFrom: '+15550100',
    });
    answer = [201, { num_segments: '1' }];
    expect(await node.send({ t: 'a' }, { userPhone: '+15550101, 12' })).toMatchObject(
      failed('"12" is not a phone number'),
    );
    expect((await node.send({ t: 'a&To=b' }, { userPhone: '+1 555-0101, +15550102' })).label).toBe(
      'Success',
    );
    expect(service.requests.map(formOf)).toEqual(
      ['+15550101', '+15550102'].map((To) => ({ To, From: '+15550100', Body: 'a&To=b' })),
    );
    expect(service.requests[0]).toMatchObject({
      url: '/2010-04-01/Accounts/AC1/Messages.json',
      headers: { authorization: `Basic ${btoa('AC1:t')}` },
    });
    answer = [401, { code: 20_003 }];
    expect(await node.send({}, { userPhone: '+15550101' })).toMatchObject(failed('401'));
  });

  test('through Amazon SNS, is a signed Publish', async () => {
    const node = await start({ type: 'AWS_SNS', ...AWS });
    answer = [200, '<PublishResponse/>'];
    expect((await node.send({ t: 'hot' }, { userPhone: '+15550101' })).label).toBe('Success');
    expect(formOf(service.requests[0])).toMatchObject({
      Action: 'Publish',
      PhoneNumber: '+15550101',
      Message: 'hot',
    });
    expect(service.requests[0].headers.authorization).toEqual(signedFor('sns'));
  });
});

test('send email logs in and submits, and a subject adds no header', async () => {
  const inbox = [];
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth: ({ password }, _, done) =>
      done(password === 'p' ? null : new Error('Wrong password'), { user: 'u' }),
    async onData(stream, { envelope }, done) {
      const text = Buffer.concat(await stream.toArray()).toString();
      inbox.push({ to: envelope.rcptTo.map(({ address }) => address), text });
      done();
    },
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const own = {
    useSystemSmtpSettings: false,
    smtpHost: '127.0.0.1',
    smtpPort: server.server.address().port,
    username: 'u',
  };
  const start = (password) => externalNode('mail.TbSendEmailNode', { ...own, password });
  const mail = {
    from: 'a@example.com',
    to: 'b@example.com',
    bcc: 'c@example.com',
    subject: 'Hot\r\nCc: d@example.com',
    body: '<b>40</b>',
    html: true,
  };
  try {
    const [node, input] = [await start('p'), message(mail, { type: 'SEND_EMAIL' })];
    expect((await node.run(input)).label).toBe('Success');
    expect(inbox).toEqual([
      {
        to: ['b@example.com', 'c@example.com'],
        text: expect.stringMatching(/text\/html[^]*<b>40<\/b>/),
      },
    ]);
    expect(inbox[0].text).not.toMatch(/^(Cc|Bcc):/m);
    expect(await node.send(mail)).toMatchObject(failed('Unsupported message type'));
    expect(await (await start('wrong')).run(input)).toMatchObject(failed('Wrong password'));
  } finally {
    await new Promise((resolve) => server.close(resolve));
  }
});
