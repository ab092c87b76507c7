import { ToolRefusal, type TextArguments } from '../../shared/tools.ts';
import { contains, officeTool, type Office, type OfficeTool } from '../office.ts';
import { analyticsTools } from './analytics.ts';
import { calendarTools } from './calendar.ts';
import { customerTools } from './customers.ts';
import { emailTools } from './email.ts';
import { projectTools } from './projects.ts';

export interface OfficeCall {
  name: string;
  arguments: TextArguments;
}

export const directoryTool: OfficeTool = officeTool({
  name: 'company_directory.find_email_address',
  description: "Lists the colleagues' addresses that contain a name.",
  required: { name: 'A first or a last name' },
  run: (office, { name }) => office.addresses.filter((address) => contains(address, name)),
});

export const officeTools: readonly OfficeTool[] = [
  ...analyticsTools,
  ...calendarTools,
  ...customerTools,
  ...emailTools,
  ...projectTools,
  directoryTool,
];

/** Throws a `ToolRefusal` for a call that the tool does not take. */
export function callTool(office: Office, call: OfficeCall, offered: readonly OfficeTool[]): unknown {
  const tool = offered.find(({ name }) => name === call.name);
  if (!tool) throw new ToolRefusal('There is no such tool.');
  const parameters = Object.keys({ ...tool.required, ...tool.optional });
  const unknown = Object.keys(call.arguments).find((name) => !parameters.includes(name));
  if (unknown !== undefined) throw new ToolRefusal(`This tool has no parameter "${unknown}".`);
  const missing = Object.keys(tool.required).find((name) => !call.arguments[name]);
  if (missing !== undefined) throw new ToolRefusal(`"${missing}" is missing.`);
  return tool.run(office, call.arguments);
}
