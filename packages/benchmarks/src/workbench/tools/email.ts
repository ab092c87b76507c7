import { ToolRefusal } from '../../shared/tools.ts';
import {
  addRow,
  contains,
  DATE,
  deleteRow,
  findRow,
  NOW,
  officeTool,
  readField,
  SEARCH_LIMIT,
  timeBound,
  within,
  type Office,
  type OfficeTool,
} from '../office.ts';

const email_id = "The email's id";
const recipient = 'An address';

function send(office: Office, address: string, subject: string, body: string): string {
  if (!address.includes('@') || !address.includes('.')) throw new ToolRefusal('The recipient is not an email address.');
  addRow(office, 'emails', {
    'inbox/outbox': 'outbox',
    'sender/recipient': address.toLowerCase(),
    subject,
    sent_datetime: NOW,
    body,
  });
  return 'Sent.';
}

function dayOf(time: string | undefined): string | undefined {
  return timeBound(time)?.split(' ')[0];
}

export const emailTools: OfficeTool[] = [
  officeTool({
    name: 'email.get_email_information_by_id',
    description: 'Reads one field of an email.',
    required: { email_id, field: 'inbox/outbox, sender/recipient, subject, sent_datetime or body' },
    run: (office, input) => readField(office, 'emails', input.email_id, input.field),
  }),
  officeTool({
    name: 'email.search_emails',
    description: `Lists the newest ${SEARCH_LIMIT} emails that match and that were sent between two dates.`,
    required: {},
    optional: { query: 'Words that must all be in the subject, body or address', date_min: DATE, date_max: DATE },
    run(office, { query = '', date_min, date_max }) {
      const [min, max] = [dayOf(date_min), dayOf(date_max)];
      const words = [...new Set(query.split(/\s+/))];
      return office.emails
        .filter((email) =>
          words.every((word) => contains(`${email.subject} ${email.body} ${email['sender/recipient']}`, word)),
        )
        .filter((email) => within(dayOf(email.sent_datetime), min, max))
        .sort((first, second) => second.sent_datetime!.localeCompare(first.sent_datetime!))
        .slice(0, SEARCH_LIMIT);
    },
  }),
  officeTool({
    name: 'email.send_email',
    description: 'Sends a new email.',
    writes: true,
    required: { recipient, subject: 'The subject', body: 'The text' },
    run: (office, input) => send(office, input.recipient, input.subject, input.body),
  }),
  officeTool({
    name: 'email.delete_email',
    description: 'Deletes an email.',
    writes: true,
    required: { email_id },
    run: (office, input) => deleteRow(office, 'emails', input.email_id),
  }),
  officeTool({
    name: 'email.forward_email',
    description: 'Forwards an email.',
    writes: true,
    required: { email_id, recipient },
    run(office, input) {
      const email = findRow(office, 'emails', input.email_id);
      return send(office, input.recipient, `FW: ${email.subject}`, email.body!);
    },
  }),
  officeTool({
    name: 'email.reply_email',
    description: 'Replies to an email.',
    writes: true,
    required: { email_id, body: 'The text' },
    run(office, input) {
      const email = findRow(office, 'emails', input.email_id);
      return send(office, email['sender/recipient']!, email.subject!, input.body);
    },
  }),
];
