#include "graph/thaw_rules.h"

#include "graph/graph.h"

static const thaw_rule thaw_rules[] = {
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

const thaw_rule *thaw_rule_of(const char *op) {
  for (size_t i = 0; i < COUNT_OF(thaw_rules); i++)
    if (text_equal(thaw_rules[i].from, op)) return &thaw_rules[i];
  return NULL;
}
