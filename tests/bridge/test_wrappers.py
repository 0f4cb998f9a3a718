import pytest
from hypothesis import given

from tests.data.tables import FIXTURES, assert_same, datasets
from tests.weka_oracle import J
from wekarank import InputError, from_instances, read, to_instances


@given(data=datasets())
def test_there_and_back(data):
    again = from_instances(to_instances(data))
    assert_same(again, data)
    assert (again.class_index, again.relation) == (data.class_index, data.relation)


def test_the_wrappers_own_methods_work():
    instances = to_instances(read(FIXTURES / "instance_weights.arff", class_attribute="soil"))
    assert (instances.num_instances, instances.class_attribute.name) == (12, "soil")
    assert str(instances.get_instance(1)) == "4.5,11,dry,elm,{1.5}"


def test_no_class_and_no_rows():
    again = from_instances(to_instances(read("iris", class_attribute=None).take([])))
    assert (again.class_index, again.values.shape) == (None, (0, 5))


def test_what_cannot_be_converted():
    text = J("java.io.StringReader")((FIXTURES / "relational_attribute.arff").read_text())
    with pytest.raises(InputError, match="'rings' is relational"):
        from_instances(J("weka.core.Instances")(text))
    with pytest.raises(InputError, match="not list"):
        from_instances([])
