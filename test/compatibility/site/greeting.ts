import { defineTask, field, file } from 'provision';

export default defineTask({
  name: 'greeting',
  summary: "A user's own task",
  sections: { greeting: field.text() },
  read: ({ sections }) => sections.greeting,
  describe: ({ settings, node }) => ({
    resources: [file({ path: '/etc/greeting', content: `${settings}, ${node.name}\n` })],
  }),
});
