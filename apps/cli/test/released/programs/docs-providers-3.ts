import { checkModel, scriptedModel } from '@daa/spec/testing';

await checkModel(scriptedModel('mine', 'It is sunny.'));
