"""Usage: nest.py DEPTH BRANCHES LAST. Prints functions that each reach the next through an If."""

import sys

depth, branches, last = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
types = "(tensor<i1>, tensor<i1>, tensor<f32>) -> tensor<f32>"
arguments = "(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32>"
names = ["main", *(f"f{level}" for level in range(depth)), last]
for name, inner in zip(names, names[1:], strict=False):
    other = inner if branches == 2 else "leaf"
    print(f"""func.func {"" if name == "main" else "private"} @{name}{arguments} {{
      %y = "tf.If"(%p, %p, %x) {{then_branch = @{inner}, else_branch = @{other},
        is_stateless = true}} : {types}
      %z = "tf.Sin"(%y) : (tensor<f32>) -> tensor<f32>
      return %z : tensor<f32>
    }}""")
print(f"func.func private @leaf{arguments} {{ return %x : tensor<f32> }}")
