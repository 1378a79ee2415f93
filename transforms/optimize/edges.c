/* Takes edges past the nodes that only hand on a value or a wait. */
#include "transforms/callees.h"
#include "transforms/effects.h"
#include "transforms/optimize/sweep.h"
#include "transforms/replace_op.h"

/* A node that waits for more than this stays, since each of its readers would get all its edges. */
enum { INHERITED_WAIT_LIMIT = 8 };

bool needs_identity(const sweep *s, graph_edge edge) {
  const graph_node *node = edge.node;
  return !state_of(s, node)->needs_no_wait && node_needs_identity_to_wait(node);
}

static void wait_for_node(sweep *s, graph_node *user, graph_node *node) {
  if (!state_of(s, node)->needs_no_wait) sweep_require(s, graph_add_control(s->graph, user, node));
}

void wait_for(sweep *s, graph_node *user, graph_edge edge) {
  if (needs_identity(s, edge)) {
    graph_node *identity = sweep_start_node(s, edge.node, "Identity");
    sweep_require(
        s, identity && node_replace_with_identity(s->graph, identity, edge, edge_type(edge).dtype));
    edge.node = sweep_finish_node(s, identity, fact_of(s, edge), edge.node);
  }
  wait_for_node(s, user, edge.node);
}

void inherit_waits(sweep *s, graph_node *user, const graph_node *node, size_t except) {
  for (size_t i = 0; user != node && i < node->controls.count; i++)
    wait_for_node(s, user, node->controls.items[i]);
  for (size_t i = 0; state_of(s, node)->wait_count && i < node->inputs.count; i++)
    if (i != except) wait_for(s, user, node->inputs.items[i]);
}

void replace_with_input(sweep *s, graph_node *node, size_t index) {
  inherit_waits(s, node, node, index);
  sweep_require(s, node_replace_with_identity(s->graph, node, node->inputs.items[index],
                                              node->outputs->dtype));
  sweep_update_node(s, node);
}

static bool may_skip(const sweep *s, const graph_node *node) {
  const node_state *state = state_of(s, node);
  return !state->is_dead && !state->is_untouchable && !pointer_map_get(&s->shared->originals, node);
}

/* Whether the output is the node's input of the same number. An Identity of a ref is not: it reads
 * the variable. */
static bool hands_on_input(const sweep *s, graph_edge edge) {
  const graph_node *node = edge.node;
  if (edge.port >= node->inputs.count || !may_skip(s, node) ||
      edge_type(node->inputs.items[edge.port]).dtype != edge_type(edge).dtype)
    return false;
  if (node->kind != NODE_WHILE)
    return node_has_trait(node, TRAIT_IDENTITY) || node_has_trait(node, TRAIT_IDENTITY_N);
  const graph_function *body = node_callee(s->graph, node, 0);
  return state_of(s, node)->needs_no_wait && body && edge.port < body->results.count &&
         edge.port < body->arguments.count &&
         body->results.items[edge.port].source.node == body->arguments.items[edge.port];
}

/* A control edge does not hold back a Merge as a data edge does, and holds back more of a call. */
static bool can_inherit_waits(const graph_node *user) {
  return user && !node_is_v1_control_flow(user) && !node_may_be_split(user);
}

/* The Const for an argument, or for one of several outputs, whose value is known. Else NULL. */
static graph_node *known_output(sweep *s, graph_edge edge) {
  graph_node *node = edge.node;
  node_state *state = state_of(s, node);
  bool is_foldable = !s->shared->only_branches && state->purity == PURE && may_skip(s, node) &&
                     (node->kind == NODE_ARGUMENT || node->output_count > 1) &&
                     !node_is_v1_control_flow(node) && !needs_identity(s, edge);
  const tensor_view *value = is_foldable ? known_value(s, edge) : NULL;
  if (!value) return NULL;
  if (!state->constants)
    state->constants = ARENA_ARRAY(s->scratch, graph_node *, node->output_count);
  if (!sweep_require(s, state->constants != NULL)) return NULL;
  return state->constants[edge.port] = sweep_add_constant(s, node, value, edge).node;
}

static graph_edge shorten_once(sweep *s, graph_node *user, graph_edge edge) {
  graph_node *node = edge.node;
  const node_state *state = state_of(s, node);
  /* A loop variable that is handed back must stay so, to be seen to be unused. */
  if (!user && node->kind == NODE_ARGUMENT) return edge;
  if (state->constants && state->constants[edge.port])
    return (graph_edge){.node = state->constants[edge.port]};
  if (state->same_as) return (graph_edge){.node = state->same_as, .port = edge.port};
  if (state->has_live_port && edge.port == state->live_port)
    return (graph_edge){.node = live_value(s, node)};
  if (hands_on_input(s, edge)) {
    graph_edge input = node->inputs.items[edge.port];
    size_t other_waits = state->wait_count - !state_of(s, input.node)->needs_no_wait;
    if (other_waits == 0) return input;
    if (other_waits <= INHERITED_WAIT_LIMIT && can_inherit_waits(user)) {
      inherit_waits(s, user, node, edge.port);
      return input;
    }
  }
  graph_node *constant = known_output(s, edge);
  return constant ? (graph_edge){.node = constant} : edge;
}

graph_edge shorten_edge(sweep *s, graph_node *user, graph_edge edge) {
  while (sweep_require(s, true)) {
    graph_edge shorter = shorten_once(s, user, edge);
    if (edge_equal(shorter, edge)) break;
    edge = shorter;
    s->shared->changed |= !user || user->id < s->first_new_id;
  }
  return edge;
}

/* Whether waiting for the node is just waiting for what it waits for. */
static bool hands_on_waits(const sweep *s, const graph_node *node) {
  if (state_of(s, node)->wait_count > INHERITED_WAIT_LIMIT || !may_skip(s, node)) return false;
  if (node_has_trait(node, TRAIT_IDENTITY))
    return state_of(s, node)->purity == PURE &&
           (node->controls.count || !needs_identity(s, node->inputs.items[0]));
  return node_has_trait(node, TRAIT_NO_OP) || node_has_trait(node, TRAIT_CONSTANT);
}

static size_t *stamp_of(const sweep *s, const graph_node *node) {
  return &state_of(s, state_of(s, node)->waits_like)->stamp;
}

void shorten_controls(sweep *s, graph_node *node) {
  size_t stamp = node->controls.count ? ++s->stamp : 0, kept = 0;
  for (size_t i = 0; stamp && can_inherit_waits(node) && i < node->inputs.count; i++)
    if (!node_may_be_split(node->inputs.items[i].node))
      *stamp_of(s, node->inputs.items[i].node) = stamp;
  /* The list grows while it is read. */
  for (size_t i = 0; i < node->controls.count && sweep_require(s, true); i++) {
    graph_node *control = node->controls.items[i];
    const node_state *state = state_of(s, control);
    bool is_redundant = state->needs_no_wait && !pointer_map_get(&s->shared->originals, control);
    if (*stamp_of(s, control) == stamp || is_redundant) continue;
    if (state->same_as) {
      wait_for_node(s, node, state->same_as);
    } else if (state->has_live_port) {
      wait_for_node(s, node, live_value(s, control));
    } else if (hands_on_waits(s, control)) {
      inherit_waits(s, node, control, NO_INPUT);
    } else {
      *stamp_of(s, control) = stamp;
      node->controls.items[kept++] = control;
    }
  }
  if (kept < node->controls.count) sweep_note_change(s, node);
  node->controls.count = kept;
}
