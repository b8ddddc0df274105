from jupyter_client.manager import run_kernel
from lxml import html


def test_results_and_figures_show_in_a_real_kernel(tmp_path):
    shown = []
    with run_kernel(kernel_name="python3", cwd=tmp_path) as kernel:
        for cell in (
            "import replicast; (labs := replicast.meta('simulated-labs'))",
            "replicast.plot(labs)",
        ):
            reply = kernel.execute_interactive(cell, output_hook=shown.append, timeout=120)
            assert reply["content"]["status"] == "ok"
    kinds = [message["msg_type"] for message in shown]
    assert not {"stream", "error"} & set(kinds)
    result, figure = (m["content"]["data"] for m in shown if m["msg_type"] == "execute_result")
    cell = html.fromstring(result["text/html"])
    assert cell.find_class("rc-answer")[0].text_content() in " ".join(result["text/plain"].split())
    assert cell.find(".//img").get("alt")
    assert figure["image/png"].startswith("iVBOR")
