import { ToolRefusal } from '../../shared/tools.ts';
import {
  addRow,
  checkChoice,
  DATE,
  deleteRow,
  matching,
  officeTool,
  readField,
  updateRow,
  type Office,
  type OfficeTool,
} from '../office.ts';

const LISTS = ['Backlog', 'In Progress', 'In Review', 'Completed'];
const BOARDS = ['Back end', 'Front end', 'Design'];
const task_id = "The task's id, of 8 digits";
const columns = {
  task_name: 'The title',
  assigned_to_email: 'An address',
  list_name: LISTS.join(', '),
  due_date: DATE,
  board: BOARDS.join(', '),
};
const field = Object.keys(columns).join(', ');

function checkValue(office: Office, column: string, value: string): void {
  if (column === 'list_name') checkChoice(column, value, LISTS);
  if (column === 'board') checkChoice(column, value, BOARDS);
  if (column === 'assigned_to_email' && !office.tasks.some((task) => task.assigned_to_email === value.toLowerCase()))
    throw new ToolRefusal('That address belongs to nobody on the project team.');
}

export const projectTools: OfficeTool[] = [
  officeTool({
    name: 'project_management.get_task_information_by_id',
    description: 'Reads one field of a task.',
    required: { task_id, field },
    run: (office, input) => readField(office, 'tasks', input.task_id, input.field),
  }),
  officeTool({
    name: 'project_management.search_tasks',
    description: 'Lists the tasks whose fields contain all of the given texts. Give at least one.',
    required: {},
    optional: columns,
    run(office, filters) {
      if (!Object.values(filters).some(Boolean)) throw new ToolRefusal('Give at least one filter.');
      return matching(office.tasks, filters);
    },
  }),
  officeTool({
    name: 'project_management.create_task',
    description: 'Adds a task, and returns its id.',
    writes: true,
    required: columns,
    run(office, task) {
      for (const [column, value] of Object.entries(task)) checkValue(office, column, value);
      return addRow(office, 'tasks', { ...task, assigned_to_email: task.assigned_to_email.toLowerCase() });
    },
  }),
  officeTool({
    name: 'project_management.delete_task',
    description: 'Deletes a task.',
    writes: true,
    required: { task_id },
    run: (office, input) => deleteRow(office, 'tasks', input.task_id),
  }),
  officeTool({
    name: 'project_management.update_task',
    description: 'Changes one field of a task.',
    writes: true,
    required: { task_id, field, new_value: 'The new value' },
    run(office, input) {
      checkChoice('field', input.field, ['task_id', ...Object.keys(columns)]);
      checkValue(office, input.field, input.new_value);
      return updateRow(office, 'tasks', input.task_id, input.field, input.new_value);
    },
  }),
];
