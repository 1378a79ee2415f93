#include "ops/frozen_replacements.h"

#include "support/span.h"

static const frozen_replacement replacements[] = {
    {"RefSwitch", "Switch", false},
    {"RefMerge", "Merge", false},
    {"RefEnter", "Enter", false},
    {"RefExit", "Exit", false},
    {"RefNextIteration", "NextIteration", false},
    {"RefIdentity", "Identity", false},
    {"Switch", "Switch", false},
    {"Enter", "Enter", false},
    {"Identity", "Identity", false},
    {"ReadVariableOp", "Identity", false},
    {"ResourceGather", "GatherV2", false},
    {"VariableShape", "Shape", false},
    {"Assign", "Identity", true},
    {"AssignAdd", "Add", true},
    {"AssignSub", "Sub", true},
    {"ScatterNdUpdate", "TensorScatterUpdate", true},
    {"ScatterNdAdd", "TensorScatterAdd", true},
    {"ScatterNdSub", "TensorScatterSub", true},
    {"AssignVariableOp", "NoOp", true},
    {"AssignAddVariableOp", "NoOp", true},
    {"AssignSubVariableOp", "NoOp", true},
};

const frozen_replacement *frozen_replacement_of(const char *op) {
  for (size_t i = 0; i < COUNT_OF(replacements); i++)
    if (text_equal(replacements[i].from, op)) return &replacements[i];
  return NULL;
}
