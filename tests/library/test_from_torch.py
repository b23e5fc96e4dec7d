import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lecture_code as lc

torch = pytest.importorskip("torch")
nn = torch.nn


class Doubled(nn.Sequential):
    def forward(self, x):
        return 2 * super().forward(x)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(
    "sigma", [nn.Tanh(), nn.Sigmoid(), nn.ReLU(), nn.SiLU(), nn.GELU(), nn.Softplus(threshold=50)]
)
def test_it_computes_what_pytorch_does(sigma, dtype):
    torch.manual_seed(0)
    block = nn.Sequential(nn.Linear(5, 4, bias=False), sigma)
    module = nn.Sequential(nn.Linear(3, 5), sigma, block, nn.Linear(4, 2)).to(dtype)
    net, X = lc.from_torch(module, box=(-9, 9)), 3 * torch.randn(50, 3, dtype=dtype)
    expected = module(X).detach().numpy()
    nn.init.zeros_(module[0].weight)  # the network has a copy
    assert net.forward(X.numpy()) == pytest.approx(expected, abs=50 * torch.finfo(dtype).eps)
    assert (net.widths, net.R, net.bound) == ((5, 4), 9, None)
    assert net.layers[0][0].dtype == expected.dtype


@pytest.mark.parametrize("sigma", ["softplus", "sin", lc.Activation("atan", np.arctan)])
def test_there_and_back(sigma):
    net = lc.product(3, eps=1e-3, R=1, activation=sigma, depth=None)
    back = lc.from_torch(net.to_torch(), R=1)
    assert back.activation is net.activation and back(0.3, 0.5, -1) == net(0.3, 0.5, -1)


def between(*parts):
    return nn.Sequential(nn.Linear(1, 1), *parts, nn.Linear(1, 1))


def test_modules_that_do_nothing_are_passed_over():
    module = nn.Sequential(nn.Flatten(), between(nn.Identity(), nn.Tanh(), nn.Dropout())).eval()
    X = torch.linspace(-1, 1, 5)[:, None]
    expected = module(X).detach().numpy()[:, 0]
    assert lc.from_torch(module).forward(X.numpy()) == pytest.approx(expected, abs=1e-6)


def test_an_activation_with_branches_goes_to_pytorch():
    sigma = lc.Activation("own", lambda z: np.where((z > 0) & (z != 1), z, np.expm1(z)) * (z < 2))
    module, z = lc.Network([([[1]], [0]), ([[1]], [0])], sigma).to_torch(), [-1.0, 0.5, 1.0, 3.0]
    values = module(torch.tensor(z, dtype=torch.float64)[:, None]).ravel().tolist()
    assert values == pytest.approx([np.expm1(-1), 0.5, np.expm1(1), 0])


def test_the_default_softplus_is_ours_only_in_float32():
    assert lc.from_torch(between(nn.Softplus())).activation.name == "softplus"
    with pytest.raises(ValueError, match="threshold=50"):
        lc.from_torch(between(nn.Softplus()).double())


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (between(nn.LeakyReLU()), r"module\[1\] is LeakyReLU"),
        (between(nn.GELU(approximate="tanh")), "approximate='tanh'"),
        (between(nn.Softplus(beta=2)), "beta=2"),
        (between(nn.Sequential(nn.Tanh(), nn.Dropout())), r"module\[1\]\[1\] is Dropout.*eval"),
        (between(nn.BatchNorm1d(1), nn.Tanh()), r"module\[1\] is BatchNorm1d"),
        (between(nn.Identity(), nn.Tanh(), nn.Flatten(0)), r"module\[3\] is Flatten"),
        (between(nn.Tanh(), nn.Linear(1, 1), nn.ReLU()), "one activation.*Tanh.*ReLU"),
        (between(), r"module\[1\] is Linear.*activation is needed"),
        (between(nn.Tanh()).half(), "float16"),
        (nn.Sequential(nn.Linear(1, 1), nn.Sigmoid()), "ends with nn.Linear.*Sigmoid"),
        (nn.Sequential(), "empty"),
        (Doubled(nn.Linear(1, 1)), "Doubled"),
        (between(nn.Tanh()).state_dict(), "OrderedDict"),
    ],
)
def test_anything_else_is_named(module, message):
    with pytest.raises(ValueError, match=message):
        lc.from_torch(module)


@pytest.mark.parametrize(
    ("hook", "place"),
    [
        (lambda m: nn.utils.spectral_norm(m[2]), r"module\[2\]"),
        (lambda m: m[1].register_forward_pre_hook(lambda _, x: 2 * x[0]), r"module\[1\]"),
        (lambda m: m.register_forward_hook(lambda _, x, y: 10 * y), "module"),
        (lambda m: setattr(m[0], "forward", torch.sin), r"module\[0\]"),
    ],
)
def test_a_hook_is_refused_since_it_may_change_the_function(hook, place):
    hook(module := between(nn.Tanh()))
    with pytest.raises(ValueError, match=f"^{place} has a hook"):
        lc.from_torch(module)


@pytest.mark.parametrize("version", ["0.3", "0.4"])
def test_a_module_saved_by_an_earlier_version_opens_before_the_library_is_imported(version):
    code = (
        "import sys, torch; module = torch.load(sys.argv[1], weights_only=False); "
        "print(module(torch.tensor([[0.5, -0.25]], dtype=float)).item())"
    )
    stored = Path(__file__).with_name("format-1") / f"module-{version}.pt"
    printed = subprocess.check_output([sys.executable, "-c", code, stored])
    assert float(printed) == pytest.approx(-0.125, abs=1e-3)
