"""A student's GPU changes no verdict. `scaffold check` hides it, so the lesson's file is run."""

import re

import pytest
from gpu_support import KINDS, needs_pretend_gpu, on_gpu
from helpers import make_tree
from lesson_support import LESSONS, edited, solution

pytestmark = needs_pretend_gpu
WITH_A_DEVICE = [lesson for lesson in LESSONS if "torch.cuda.is_available()" in solution(lesson)]


def brief(lesson):
    return re.sub(r"(?m)^num_epochs = \d+", "num_epochs = 2", solution(lesson))


def assert_passes(kind, folder, script):
    said = on_gpu(kind, make_tree(folder, {"lesson.py": script}), "lesson.py").said
    passed, steps = re.search(r"(\d+) of (\d+) steps", said).groups()
    assert passed == steps, said


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("lesson", WITH_A_DEVICE)
def test_the_solution_passes(tmp_path, lesson, kind):
    assert_passes(kind, tmp_path, brief(lesson))


@pytest.mark.parametrize("lesson", WITH_A_DEVICE)
def test_forward_may_move_its_input_to_the_device(tmp_path, lesson):
    script = edited(brief(lesson), "network", ("self.layers(x)", "self.layers(x.to(device))"))
    assert_passes("cuda", tmp_path, script)
