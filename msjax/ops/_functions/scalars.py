"""Python's arithmetic on numbers, under the names that MindSpore's compiler has for it."""

import math
import operator

scalar_add = operator.add
scalar_sub = operator.sub
scalar_mul = operator.mul
scalar_floordiv = operator.floordiv
scalar_mod = operator.mod
scalar_pow = operator.pow
scalar_eq = operator.eq
scalar_ne = operator.ne
scalar_lt = operator.lt
scalar_le = operator.le
scalar_gt = operator.gt
scalar_ge = operator.ge
scalar_div = operator.truediv
scalar_uadd = operator.pos
scalar_usub = operator.neg
scalar_log = math.log
scalar_max = max
scalar_min = min
bool_and = operator.and_
bool_or = operator.or_
bool_eq = operator.eq
bool_not = operator.not_
